/* gzip, with any number of members. */
#define ZLIB_CONST
#include <zlib.h>

#include "base/memory.h"
#include "formats/input/filter.h"

#define MAGIC "\x1f\x8b"
#define GZIP_WINDOW_BITS (16 + MAX_WBITS)

struct gzip {
	z_stream zlib;
	bool stopped;
};

static bool gzip_recognise(struct slice head)
{
	return slice_starts_with(head, MAGIC);
}

static void *gzip_open(struct slice head __attribute__((unused)))
{
	struct gzip *gzip = NEW(struct gzip, 1);
	inflateInit2(&gzip->zlib, GZIP_WINDOW_BITS); /* if it fails, so does inflate() */
	return gzip;
}

/* Tapes and some tools pad the last member with zeros. */
static bool find_next_member(struct stream *source)
{
	struct slice rest = stream_peek(source, 1);
	for (; rest.length && !rest.data[0]; rest = stream_peek(source, 1))
		stream_skip(source, 1);
	return rest.length;
}

static void inflate_some(struct gzip *gzip, struct stream *source)
{
	struct slice input = stream_peek(source, 1);
	gzip->zlib.next_in = (const Bytef *)input.data;
	gzip->zlib.avail_in = input.length;
	int status = inflate(&gzip->zlib, Z_NO_FLUSH);
	stream_skip(source, input.length - gzip->zlib.avail_in);

	if (status == Z_STREAM_END) {
		gzip->stopped = !find_next_member(source);
		inflateReset(&gzip->zlib);
	} else if (status == Z_BUF_ERROR) {
		gzip->stopped = true;
		stream_fail(source, STREAM_DAMAGED, "%s: the gzip data is cut off",
		            position_text(stream_position(source)).text);
	} else if (status != Z_OK) {
		gzip->stopped = true;
		stream_fail(source, STREAM_DAMAGED, "%s: the gzip data is corrupt (%s)",
		            position_text(stream_position(source)).text,
		            gzip->zlib.msg ? gzip->zlib.msg : zError(status));
	}
}

static size_t gzip_pull(void *state, struct stream *source, char *out, size_t capacity)
{
	struct gzip *gzip = state;
	gzip->zlib.next_out = (Bytef *)out;
	gzip->zlib.avail_out = capacity;
	while (gzip->zlib.avail_out && !gzip->stopped)
		inflate_some(gzip, source);
	return capacity - gzip->zlib.avail_out;
}

static void gzip_close(void *state)
{
	struct gzip *gzip = state;
	inflateEnd(&gzip->zlib);
	free(gzip);
}

const struct filter gzip_filter = { gzip_recognise, gzip_open, gzip_pull, gzip_close };
