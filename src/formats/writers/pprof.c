/* pprof's gzipped protobuf, with a sample for each calling context on the critical path. Frame i
 * is both function and location i + 1. */
#define ZLIB_CONST
#include <assert.h>
#include <zlib.h>

#include "formats/writers/profile.h"
#include "formats/writers/proto_writer.h"
#include "formats/writers/writers.h"

/* Field numbers of profile.proto. */
enum {
	PROFILE_SAMPLE_TYPE = 1,
	PROFILE_SAMPLE = 2,
	PROFILE_LOCATION = 4,
	PROFILE_FUNCTION = 5,
	PROFILE_STRING = 6
};
enum {
	TYPE_NAME = 1,
	TYPE_UNIT = 2
};
enum {
	SAMPLE_LOCATIONS = 1,
	SAMPLE_VALUE = 2
};
enum {
	LOCATION_ID = 1,
	LOCATION_LINE = 4,
	LINE_FUNCTION = 1
};
enum {
	FUNCTION_ID = 1,
	FUNCTION_NAME = 2
};

/* Places in the string table. */
enum {
	STRING_EMPTY,
	STRING_TYPE,
	STRING_UNIT,
	STRING_FIRST_FRAME
};

#define GZIP_WINDOW_BITS (MAX_WBITS + 16)

static void put_header(struct buffer *out)
{
	proto_put_bytes(out, PROFILE_STRING, slice_of(""));
	proto_put_bytes(out, PROFILE_STRING, slice_of("critical_path"));
	proto_put_bytes(out, PROFILE_STRING, slice_of("nanoseconds"));

	size_t type = proto_open(out, PROFILE_SAMPLE_TYPE);
	proto_put_varint(out, TYPE_NAME, STRING_TYPE);
	proto_put_varint(out, TYPE_UNIT, STRING_UNIT);
	proto_close(out, type);
}

/* With no system name, pprof leaves the name alone and does not try to demangle it. */
static void put_frame(struct buffer *out, size_t frame, const char *text)
{
	proto_put_bytes(out, PROFILE_STRING, slice_of(text));

	size_t function = proto_open(out, PROFILE_FUNCTION);
	proto_put_varint(out, FUNCTION_ID, frame + 1);
	proto_put_varint(out, FUNCTION_NAME, STRING_FIRST_FRAME + frame);
	proto_close(out, function);

	size_t location = proto_open(out, PROFILE_LOCATION);
	proto_put_varint(out, LOCATION_ID, frame + 1);
	size_t line = proto_open(out, LOCATION_LINE);
	proto_put_varint(out, LINE_FUNCTION, frame + 1);
	proto_close(out, line);
	proto_close(out, location);
}

static void put_sample(struct buffer *out, const struct profile *profile, uint32_t leaf)
{
	const struct profile_context *contexts = profile->contexts.items;
	size_t sample = proto_open(out, PROFILE_SAMPLE);
	size_t locations = proto_open(out, SAMPLE_LOCATIONS);
	for (uint32_t at = leaf; at != PROFILE_NO_CALLER; at = contexts[at].caller)
		proto_put_packed(out, contexts[at].frame + 1);
	proto_close(out, locations);

	double rounded_ns = contexts[leaf].own_ns + 0.5;
	proto_put_varint(out, SAMPLE_VALUE, rounded_ns < 0x1p63 ? (int64_t)rounded_ns : INT64_MAX);
	proto_close(out, sample);
}

static void *allocate(void *context __attribute__((unused)), uInt count, uInt size)
{
	return memory_alloc(count, size);
}

static void write_gzip(FILE *out, struct slice bytes)
{
	z_stream stream = { .next_in = (const Bytef *)bytes.data, .zalloc = allocate };
	int status = deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW_BITS,
	                          MAX_MEM_LEVEL, Z_DEFAULT_STRATEGY);
	while (status == Z_OK) {
		Bytef chunk[1 << 16];
		size_t left = bytes.length - stream.total_in;
		stream.avail_in = MIN(left, sizeof(chunk));
		stream.next_out = chunk;
		stream.avail_out = sizeof(chunk);
		status = deflate(&stream, left == stream.avail_in ? Z_FINISH : Z_NO_FLUSH);
		fwrite(chunk, 1, sizeof(chunk) - stream.avail_out, out);
	}
	assert(status == Z_STREAM_END);
	deflateEnd(&stream);
}

void write_pprof(FILE *out, const struct trace *traces, size_t count)
{
	struct profile profile = profile_build(traces, count);
	struct buffer bytes = { 0 };
	put_header(&bytes);
	for (size_t i = 0; i < profile.frames.count; i++)
		put_frame(&bytes, i, profile.frames.items[i]);
	for (size_t i = 0; i < profile.contexts.count; i++) {
		if (profile.contexts.items[i].own_ns > 0)
			put_sample(&bytes, &profile, i);
	}
	write_gzip(out, buffer_slice(&bytes));
	buffer_free(&bytes);
	profile_free(&profile);
}
