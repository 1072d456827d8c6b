#include "formats/input/stream.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "base/memory.h"
#include "formats/bounds.h"
#include "formats/input/filter.h"

#define PULL_BYTES STEP_BYTES(128 * 1024, 128)
#define MAGIC_BYTES 64
#define LAYERS_MAX 4
#define COUNTING_BYTES 128 /* at a time; a fixed number, so that the compiler uses vectors */

/* What all the layers of one input share. */
struct origin {
	int fd; /* or -1, for `memory` */
	struct slice memory;
	struct progress *progress;
	uint64_t bytes_read;
	bool ended;
	int fault;
	struct error reason;
};

struct stream {
	struct origin *origin;
	struct stream *source; /* NULL in the lowest layer, which owns the origin */
	const struct filter *filter;
	void *filter_state;

	char *data; /* the window is from `start` up to `end` */
	size_t start, end, capacity;
	bool ended;
	struct position position;
	char line_end;
};

/* What a decompressor saves of corrupt data depends on the portions that it is given, so those must
 * not depend on a pipe's timing. */
static size_t read_fully(struct origin *origin, char *out, size_t capacity)
{
	size_t done = 0;
	while (done < capacity && !origin->ended) {
		ssize_t count = TEMP_FAILURE_RETRY(read(origin->fd, out + done, capacity - done));
		if (count < 0)
			origin->fault = error_from_errno(&origin->reason, "reading failed");
		origin->ended = count <= 0;
		done += MAX(count, 0);
	}
	return done;
}

static size_t read_origin(struct stream *stream, char *out, size_t capacity)
{
	struct origin *origin = stream->origin;
	if (origin->fd < 0) {
		size_t count = MIN(capacity, origin->memory.length - origin->bytes_read);
		if (count)
			memcpy(out, origin->memory.data + origin->bytes_read, count);
		origin->bytes_read += count;
		return count;
	}

	size_t count = read_fully(origin, out, capacity);
	origin->bytes_read += count;
	progress_advance(origin->progress, count);
	return count;
}

static size_t read_filter(struct stream *stream, char *out, size_t capacity)
{
	uint64_t made = stream->position.byte + (stream->end - stream->start);
	if (made > MAX(EXPANSION_FREE_BYTES, stream->origin->bytes_read * EXPANSION_MAX_FACTOR)) {
		stream_fail(stream, -EFBIG,
		            "it expands to more than %d times its size, which is the limit; "
		            "if it really holds traces, decompress it first",
		            EXPANSION_MAX_FACTOR);
		return 0;
	}
	return stream->filter->pull(stream->filter_state, stream->source, out, capacity);
}

static void make_room(struct stream *stream)
{
	if (stream->start) {
		memmove(stream->data, stream->data + stream->start, stream->end - stream->start);
		stream->end -= stream->start;
		stream->start = 0;
	}
	size_t needed = stream->end + PULL_BYTES + STREAM_PADDING;
	if (needed > stream->capacity) {
		stream->capacity = 2 * needed;
		stream->data = memory_resize(stream->data, stream->capacity, 1);
	}
}

struct slice stream_peek(struct stream *stream, size_t wanted)
{
	while (stream->end - stream->start < wanted && !stream->ended) {
		make_room(stream);
		char *out = stream->data + stream->end;
		size_t count = stream->filter ? read_filter(stream, out, PULL_BYTES)
		                              : read_origin(stream, out, PULL_BYTES);
		memset(out + count, 0, STREAM_PADDING);
		stream->end += count;
		stream->ended = !count;
	}
	return (struct slice){ stream->data + stream->start, stream->end - stream->start };
}

static uint64_t count_byte(const char *data, size_t length, char byte)
{
	/* Most machine-written JSON has no line ends at all, and memchr says so fastest. */
	if (!memchr(data, byte, length))
		return 0;

	uint64_t count = 0;
	size_t done = 0;
	for (; done + COUNTING_BYTES <= length; done += COUNTING_BYTES) {
		uint8_t in_block = 0;
		for (size_t i = 0; i < COUNTING_BYTES; i++)
			in_block += data[done + i] == byte;
		count += in_block;
	}
	for (; done < length; done++)
		count += data[done] == byte;
	return count;
}

void stream_skip(struct stream *stream, size_t count)
{
	if (stream->line_end && count)
		stream->position.line +=
			count_byte(stream->data + stream->start, count, stream->line_end);
	stream->position.byte += count;
	stream->start += count;
}

static const struct filter *find_filter(struct slice head)
{
	static const struct filter *const filters[] = {
		&gzip_filter,
		&zstd_filter,
		&length_prefix_filter,
		&utf16_filter,
	};
	for (size_t i = 0; i < ARRAY_LEN(filters); i++) {
		if (filters[i]->recognise(head))
			return filters[i];
	}
	return NULL;
}

static struct stream *open_layers(struct origin origin)
{
	struct stream *stream = NEW(struct stream, 1);
	stream->origin = memory_duplicate(&origin, 1, sizeof(origin));
	for (int depth = 0; depth < LAYERS_MAX; depth++) {
		struct slice head = stream_peek(stream, MAGIC_BYTES);
		head.length = MIN(head.length, MAGIC_BYTES);
		const struct filter *filter = find_filter(head);
		if (!filter)
			break;

		struct stream *layer = NEW(struct stream, 1);
		layer->origin = stream->origin;
		layer->source = stream;
		layer->filter = filter;
		layer->filter_state = filter->open(head);
		stream = layer;
	}

	const char *byte_order_mark = "\ufeff";
	while (slice_starts_with(stream_peek(stream, MAGIC_BYTES), byte_order_mark))
		stream_skip(stream, strlen(byte_order_mark));
	return stream;
}

struct stream *stream_from_file(int fd, struct progress *progress)
{
	return open_layers((struct origin){ .fd = fd, .progress = progress });
}

struct stream *stream_from_memory(struct slice bytes)
{
	return open_layers((struct origin){ .fd = -1, .memory = bytes });
}

void stream_close(struct stream *stream)
{
	while (stream) {
		struct stream *source = stream->source;
		if (source)
			stream->filter->close(stream->filter_state);
		else
			free(stream->origin);
		free(stream->data);
		free(stream);
		stream = source;
	}
}

void stream_count_lines(struct stream *stream, char line_end)
{
	stream->line_end = line_end;
	stream->position.line = 1;
}

struct position stream_position(const struct stream *stream)
{
	return stream->position;
}

void stream_fail(struct stream *stream, int code, const char *format, ...)
{
	struct origin *origin = stream->origin;
	if (origin->fault && (origin->fault != STREAM_DAMAGED || code == STREAM_DAMAGED))
		return;
	origin->fault = code;

	va_list arguments;
	va_start(arguments, format);
	vsnprintf(origin->reason.message, sizeof(origin->reason.message), format, arguments);
	va_end(arguments);
}

void stream_refuse_record(struct stream *stream)
{
	stream_fail(stream, -EFBIG, "%s: a record is larger than %zu MiB, which is the limit",
	            position_text(stream->position).text, RECORD_MAX_BYTES / MIB);
}

int stream_fault(const struct stream *stream, struct error *err)
{
	if (err && stream->origin->fault)
		*err = stream->origin->reason;
	return stream->origin->fault;
}

struct position_text position_text(struct position position)
{
	struct position_text result;
	if (position.line)
		snprintf(result.text, sizeof(result.text), "line %" PRIu64 ", byte %" PRIu64,
		         position.line, position.byte);
	else
		snprintf(result.text, sizeof(result.text), "byte %" PRIu64, position.byte);
	return result;
}
