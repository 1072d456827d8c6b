/* What every reader decodes with: a place for the spans and remarks of one chunk, and scratch space
 * for the span in hand. A thread has one decoder, and reuses it from chunk to chunk. */
#pragma once

#include "base/error.h"
#include "formats/decode/gate.h"
#include "formats/input/stream.h"
#include "trace/events/batch.h"
#include "trace/trace_set.h"

/* More than these are only counted, so that one bad file cannot drown the other warnings. */
#define PROBLEMS_SHOWN 5

/* The start or the end of a span that is recorded in two notifications. */
struct span_half {
	struct span span; /* its start_ns is the time of this half */
	bool is_end;
};

/* What became of one chunk. */
struct decoded {
	struct span_batch batch;
	VEC(struct span_half) halves; /* their attributes are in the batch's arena */

	uint64_t understood;            /* records that are trace data, even if they hold no span */
	uint64_t foreign;               /* records of another kind, such as metrics */
	char *first_foreign;            /* what that one looks like */
	uint64_t skipped_spans;         /* each is among the problems too */
	uint64_t unmatched;             /* lines that a log's pattern does not match */
	char *first_unmatched;          /* quoted, with its position */
	char *problems[PROBLEMS_SHOWN]; /* each with its position */
	uint64_t problem_count;
	char *refusal; /* why the file cannot be read without guessing */
};

/* A zeroed decoder is ready once it has `out`. */
struct decoder {
	bool keep_extras;
	struct decoded *out;
	struct gate *gate;        /* NULL for input that is trusted */
	struct position position; /* of the record in hand */

	/* OTLP's context. */
	const struct resource *resource;
	const struct symbol *scope_name, *scope_version;

	/* The span in hand. */
	struct span span;
	struct span_extras extras;
	VEC(struct span_event) events;
	VEC(struct span_link) links;
	VEC(struct attribute) attributes; /* a stack: the span's, then those of what is nested */

	bool in_resource; /* values then go into `scratch`, since resources are copied */
	struct arena scratch;

	struct event_batch logged; /* the chunk's rows, if it is part of an event log */

	struct json_parser *json, *message_json; /* for the record, and for JSON in its text */
	struct buffer pruned, repaired;          /* edited copies of the record in hand */
	struct buffer screened;                  /* a name or a message without hidden values */
};

/* Something was skipped or mended, and reading goes on. */
__attribute__((format(printf, 2, 3))) void decoder_warn(struct decoder *decoder, const char *format,
                                                        ...);
/* The record is sound, but is `kind`: "OTLP metrics". */
void decoder_note_foreign(struct decoder *decoder, const char *kind);
void decoder_note_unmatched(struct decoder *decoder, struct slice line);
/* Fails the whole file. */
__attribute__((format(printf, 2, 3))) void decoder_refuse(struct decoder *decoder,
                                                          const char *format, ...);

/* Interns a service, an operation or a key, shortened to NAME_MAX_BYTES. */
const struct symbol *decoder_name(struct decoder *decoder, struct slice text);
const struct symbol *decoder_span_name(struct decoder *decoder, struct slice text);
/* Warns if the text is not UTF-8. Whatever copies it does the repair. */
struct slice decoder_check_text(struct decoder *decoder, struct slice text);

static inline void decoder_pass_line(struct decoder *decoder, struct slice line)
{
	decoder->position.byte += line.length + 1;
	decoder->position.line++;
}

/* Where values go. */
static inline struct arena *decoder_arena(struct decoder *decoder)
{
	return decoder->in_resource ? &decoder->scratch : &decoder->out->batch.arena;
}

void decoder_free(struct decoder *decoder);
void decoded_free(struct decoded *decoded);
