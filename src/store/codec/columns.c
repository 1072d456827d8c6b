#include "store/codec/columns.h"

#include <inttypes.h>
#include <pthread.h>
#include <zstd.h>

#define BLOCK_VERSION 1
#define COMPRESSION_LEVEL 1
#define SHORTEST_COMPRESSED_BYTES 48

/* Making a context costs more than a small block does, so each thread keeps its own. */
struct contexts {
	ZSTD_CCtx *packing;
	ZSTD_DCtx *unpacking;
};

static pthread_key_t contexts_key;

static void free_contexts(void *value)
{
	struct contexts *contexts = value;
	ZSTD_freeCCtx(contexts->packing);
	ZSTD_freeDCtx(contexts->unpacking);
	free(contexts);
}

static void make_contexts_key(void)
{
	pthread_key_create(&contexts_key, free_contexts);
}

static struct contexts own_contexts(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	pthread_once(&once, make_contexts_key);
	struct contexts *contexts = pthread_getspecific(contexts_key);
	if (!contexts) {
		contexts = NEW(struct contexts, 1);
		*contexts = (struct contexts){ ZSTD_createCCtx(), ZSTD_createDCtx() };
		pthread_setspecific(contexts_key, contexts);
	}
	return *contexts;
}

/* Where compression saves less than a sixteenth, as with random ids, it is not worth undoing. */
static struct slice compress(ZSTD_CCtx *context, struct slice plain, struct buffer *scratch)
{
	if (!context || plain.length < SHORTEST_COMPRESSED_BYTES)
		return plain;
	size_t room = ZSTD_compressBound(plain.length);
	char *frame = buffer_reserve(scratch, room);
	size_t length = ZSTD_compressCCtx(context, frame, room, plain.data, plain.length,
	                                  COMPRESSION_LEVEL);
	if (ZSTD_isError(length) || length > plain.length - plain.length / 16)
		return plain;
	return (struct slice){ frame, length };
}

void columns_pack(struct buffer *columns, size_t count, struct buffer *out)
{
	size_t start = out->length;
	column_put_word(out, 0);
	column_put(out, BLOCK_VERSION);
	column_put(out, count);

	ZSTD_CCtx *context = own_contexts().packing;
	struct buffer scratch = { 0 };
	for (size_t i = 0; i < count; i++) {
		column_put(out, columns[i].length);
		column_put_text(out, compress(context, buffer_slice(&columns[i]), &scratch));
		buffer_free(&columns[i]);
	}
	buffer_free(&scratch);

	struct slice body = slice_range(buffer_slice(out), start + sizeof(uint64_t), out->length);
	uint64_t checksum = htole64(slice_hash(body));
	memcpy(out->data + start, &checksum, sizeof(checksum));
}

static bool unpack_column(ZSTD_DCtx *context, struct column *block, struct arena *arena,
                          struct column *out)
{
	uint64_t length = column_take_up_to(block, UINT32_MAX);
	struct slice stored = column_take_text(block);
	*out = (struct column){ .rest = stored };
	if (block->is_overrun || stored.length == length)
		return !block->is_overrun;
	if (ZSTD_getFrameContentSize(stored.data, stored.length) != length)
		return false;
	char *plain = ARENA_NEW(arena, char, length);
	out->rest = (struct slice){ plain, length };
	return ZSTD_decompressDCtx(context, plain, length, stored.data, stored.length) == length;
}

int columns_unpack(struct slice block, struct column *columns, size_t count, struct arena *arena,
                   struct error *err)
{
	struct column source = { .rest = block };
	uint64_t checksum = column_take_word(&source);
	if (source.is_overrun || checksum != slice_hash(source.rest))
		return error_set(err, -EBADMSG, "the block's checksum is wrong");
	uint64_t version = column_take(&source);
	if (version != BLOCK_VERSION)
		return error_set(err, -EPROTO,
		                 "a newer Pythia wrote a block, in format %" PRIu64
		                 "; this one knows format %d",
		                 version, BLOCK_VERSION);

	ZSTD_DCtx *context = own_contexts().unpacking;
	if (!context)
		return error_set(err, -ENOMEM, "there is no memory to unpack a block");
	bool is_sound = column_take(&source) == count;
	for (size_t i = 0; is_sound && i < count; i++)
		is_sound = unpack_column(context, &source, arena, &columns[i]);
	return is_sound ? 0 : error_set(err, -EBADMSG, "the block's columns cannot be unpacked");
}

int columns_check_ends(const struct column *columns, size_t count, struct error *err)
{
	for (size_t i = 0; i < count; i++) {
		if (columns[i].is_overrun || columns[i].rest.length)
			return error_set(err, -EBADMSG, "column %zu of the block is malformed", i);
	}
	return 0;
}

size_t columns_unpacked_bytes(struct slice block)
{
	struct column source = { .rest = block };
	column_take_word(&source); /* the checksum */
	column_take(&source);      /* the version */
	size_t bytes = 0;
	for (uint32_t left = column_take_count(&source); left; left--) {
		bytes += column_take(&source);
		column_take_text(&source);
	}
	return bytes;
}
