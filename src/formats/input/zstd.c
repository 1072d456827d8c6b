/* Zstandard, with any number of frames. */
#include <zstd.h>

#include "base/memory.h"
#include "formats/input/filter.h"

struct zstd {
	ZSTD_DStream *context;
	bool in_frame, stopped;
};

static bool zstd_recognise(struct slice head)
{
	uint32_t magic = 0;
	if (head.length < sizeof(magic))
		return false;
	memcpy(&magic, head.data, sizeof(magic));
	magic = le32toh(magic);
	return magic == ZSTD_MAGICNUMBER ||
	       (magic & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START;
}

static void *zstd_open(struct slice head __attribute__((unused)))
{
	struct zstd *zstd = NEW(struct zstd, 1);
	zstd->context = ZSTD_createDStream();
	return zstd;
}

static void decompress_some(struct zstd *zstd, struct stream *source, ZSTD_outBuffer *output)
{
	struct slice bytes = stream_peek(source, 1);
	if (!bytes.length && !zstd->in_frame) {
		zstd->stopped = true;
		return;
	}

	ZSTD_inBuffer input = { bytes.data, bytes.length, 0 };
	size_t status = ZSTD_decompressStream(zstd->context, output, &input);
	stream_skip(source, input.pos);
	zstd->in_frame = status != 0;
	if (ZSTD_isError(status)) {
		zstd->stopped = true;
		stream_fail(source, STREAM_DAMAGED, "%s: the zstd data cannot be decoded (%s)",
		            position_text(stream_position(source)).text, ZSTD_getErrorName(status));
	} else if (zstd->in_frame && !bytes.length && !output->pos) {
		zstd->stopped = true;
		stream_fail(source, STREAM_DAMAGED, "%s: the zstd data is cut off",
		            position_text(stream_position(source)).text);
	}
}

static size_t zstd_pull(void *state, struct stream *source, char *out, size_t capacity)
{
	struct zstd *zstd = state;
	if (!zstd->context) {
		stream_fail(source, -ENOMEM, "there is no memory to decompress it");
		return 0;
	}
	ZSTD_outBuffer output = { out, capacity, 0 };
	while (!output.pos && !zstd->stopped)
		decompress_some(zstd, source, &output);
	return output.pos;
}

static void zstd_close(void *state)
{
	struct zstd *zstd = state;
	ZSTD_freeDStream(zstd->context);
	free(zstd);
}

const struct filter zstd_filter = { zstd_recognise, zstd_open, zstd_pull, zstd_close };
