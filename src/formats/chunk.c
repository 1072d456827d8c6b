#include "formats/chunk.h"

#include "formats/bounds.h"

void chunk_add(struct chunk *chunk, enum record_role role, struct position position,
               struct slice bytes)
{
	vec_push(&chunk->records,
	         (struct record){ role, position, chunk->bytes.length, bytes.length });
	buffer_reserve(&chunk->bytes, bytes.length + STREAM_PADDING);
	buffer_append(&chunk->bytes, bytes);
}

void chunk_add_damage(struct chunk *chunk, struct position position, const char *format, ...)
{
	struct buffer text = { 0 };
	va_list arguments;
	va_start(arguments, format);
	buffer_vprintf(&text, format, arguments);
	va_end(arguments);
	chunk_add(chunk, RECORD_DAMAGE, position, buffer_slice(&text));
	buffer_free(&text);
}

bool chunk_add_lines(struct chunk *chunk, struct stream *stream)
{
	for (size_t wanted = CHUNK_BYTES; wanted <= RECORD_MAX_BYTES; wanted *= 2) {
		struct slice text = stream_peek(stream, wanted);
		bool is_last = text.length < wanted;
		const char *line_end = memrchr(text.data, '\n', MIN(text.length, wanted));
		if (!line_end && !is_last)
			continue;
		if (!is_last || stream_fault(stream, NULL))
			text.length = line_end ? line_end + 1 - text.data : 0;
		chunk_add(chunk, RECORD_WHOLE, stream_position(stream), text);
		stream_skip(stream, text.length);
		return !is_last;
	}
	stream_refuse_record(stream);
	return false;
}

/* A large context makes for large chunks, so that repeating it stays a small part of the work. */
bool chunk_is_full(const struct chunk *chunk)
{
	size_t size = chunk->bytes.length + chunk->records.count * sizeof(struct record);
	return size >= CHUNK_BYTES + 4 * chunk->context_bytes;
}

void chunk_clear(struct chunk *chunk)
{
	buffer_clear(&chunk->bytes);
	chunk->records.count = 0;
	chunk->context_bytes = 0;
}

void chunk_free(struct chunk *chunk)
{
	buffer_free(&chunk->bytes);
	vec_free(&chunk->records);
}

void chunk_set_context(struct chunk *chunk, struct chunk_context *context, enum record_role role,
                       struct position position, struct slice bytes)
{
	struct buffer *kept = role == RECORD_RESOURCE ? &context->resource : &context->scope;
	buffer_clear(kept);
	buffer_append(kept, bytes);
	context->position = position;
	chunk_add(chunk, role, position, bytes);
}

void chunk_resume_context(struct chunk *chunk, const struct chunk_context *context)
{
	chunk_add(chunk, RECORD_RESOURCE, context->position, buffer_slice(&context->resource));
	chunk_add(chunk, RECORD_SCOPE, context->position, buffer_slice(&context->scope));
	chunk->context_bytes = chunk->bytes.length;
}

void chunk_context_free(struct chunk_context *context)
{
	buffer_free(&context->resource);
	buffer_free(&context->scope);
}
