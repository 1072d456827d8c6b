/* A chunk: some whole records of one file, with all that is needed to decode them on any thread.
 * Where chunks end depends on the input alone, never on timing or the number of threads. */
#pragma once

#include "base/buffer.h"
#include "base/vec.h"
#include "formats/bounds.h"
#include "formats/input/stream.h"

#define CHUNK_BYTES STEP_BYTES(256 * 1024, 256)

enum record_role {
	RECORD_WHOLE,    /* needs no context: a trace, a Zipkin span, a document, some rows */
	RECORD_LAST_ROW, /* a row without a line end, which may thus be cut off */
	RECORD_DAMAGE,   /* no data, but a sentence about what the splitter had to skip */
	/* The parts of OTLP. A resource or a scope holds for the spans after it; an empty one is
	 * none.
	 */
	RECORD_RESOURCE_SPANS,
	RECORD_RESOURCE,
	RECORD_SCOPE_SPANS,
	RECORD_SCOPE,
	RECORD_SPAN,
};

struct record {
	enum record_role role;
	struct position position;
	size_t offset, length; /* in the chunk's bytes, which are followed by STREAM_PADDING */
};

/* A zeroed chunk is empty and ready. */
struct chunk {
	struct buffer bytes;
	VEC(struct record) records;
	size_t context_bytes;
};

/* The OTLP resource and scope that are in force, with which the next chunk must start. */
struct chunk_context {
	struct buffer resource, scope;
	struct position position;
};

void chunk_add(struct chunk *chunk, enum record_role role, struct position position,
               struct slice bytes);
__attribute__((format(printf, 3, 4))) void
chunk_add_damage(struct chunk *chunk, struct position position, const char *format, ...);
/* Fills the chunk with whole lines, as one record. Returns false once the stream has no more. */
bool chunk_add_lines(struct chunk *chunk, struct stream *stream);
bool chunk_is_full(const struct chunk *chunk);
void chunk_clear(struct chunk *chunk);
void chunk_free(struct chunk *chunk);

/* Adds a RECORD_RESOURCE or a RECORD_SCOPE, and remembers it. */
void chunk_set_context(struct chunk *chunk, struct chunk_context *context, enum record_role role,
                       struct position position, struct slice bytes);
void chunk_resume_context(struct chunk *chunk, const struct chunk_context *context);
void chunk_context_free(struct chunk_context *context);
