/* The table of input formats. A format cuts a stream into records, which is serial and must be
 * quick, and decodes records into spans, which happens on all threads at once. */
#pragma once

#include "formats/chunk.h"
#include "formats/decode/decoder.h"
#include "formats/read.h"

struct format {
	/* Returns the state for reading the stream. If it is not in this format: NULL, with nothing
	 * skipped, and a reason in `why` only if it came close. */
	void *(*open)(struct stream *stream, const struct read_options *options, struct error *why);
	/* Fills an empty chunk. Returns false once the stream has no more. */
	bool (*split)(void *state, struct stream *stream, struct chunk *chunk);
	/* Runs beside split(), so it may read only what open() put in the state. */
	void (*decode)(const void *state, struct decoder *decoder, enum record_role role,
	               struct slice bytes);
	void (*close)(void *state);
};

extern const struct format otlp_protobuf_format, csv_format, json_log_format, json_format;
extern const struct format plain_log_format; /* only on request */

/* Finds the stream's format and opens it. If there is none: NULL, and `why` says what the stream
 * looks like instead. */
const struct format *format_open(struct stream *stream, const struct read_options *options,
                                 void **state, struct error *why);

/* The start of the stream that formats are told from. */
struct slice format_head(struct stream *stream);
