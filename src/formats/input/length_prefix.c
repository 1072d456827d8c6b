/* The records of the OpenTelemetry collector's file exporter: four bytes of big-endian length, then
 * protobuf, JSON or a zstd frame. Each of those stays valid when joined end to end, so dropping the
 * lengths is all there is to do. */
#include "base/memory.h"
#include "formats/input/filter.h"

#define PREFIX_BYTES 4
/* Below 128 MiB, a length's first byte cannot be taken for text or for a protobuf tag. */
#define FIRST_BYTE_LIMIT 8

static bool length_prefix_recognise(struct slice head)
{
	if (head.length <= PREFIX_BYTES || (unsigned char)head.data[0] >= FIRST_BYTE_LIMIT)
		return false;
	struct slice record = slice_range(head, PREFIX_BYTES, head.length);
	return record.data[0] == '\n' || record.data[0] == '{' || zstd_filter.recognise(record);
}

/* The state is how much of the current record is still to come. */
static void *length_prefix_open(struct slice head __attribute__((unused)))
{
	return NEW(uint32_t, 1);
}

static size_t report_cut(struct stream *source, size_t left_over)
{
	stream_skip(source, left_over);
	stream_fail(source, STREAM_DAMAGED, "%s: the file is cut off within a record",
	            position_text(stream_position(source)).text);
	return 0;
}

static size_t length_prefix_pull(void *state, struct stream *source, char *out, size_t capacity)
{
	uint32_t *remaining = state;
	while (!*remaining) {
		struct slice prefix = stream_peek(source, PREFIX_BYTES);
		if (prefix.length < PREFIX_BYTES)
			return prefix.length ? report_cut(source, prefix.length) : 0;
		memcpy(remaining, prefix.data, PREFIX_BYTES);
		*remaining = be32toh(*remaining);
		stream_skip(source, PREFIX_BYTES);
	}

	struct slice bytes = stream_peek(source, 1);
	if (!bytes.length)
		return report_cut(source, 0);
	size_t count = MIN(MIN(bytes.length, capacity), *remaining);
	memcpy(out, bytes.data, count);
	stream_skip(source, count);
	*remaining -= count;
	return count;
}

const struct filter length_prefix_filter = {
	length_prefix_recognise,
	length_prefix_open,
	length_prefix_pull,
	free,
};
