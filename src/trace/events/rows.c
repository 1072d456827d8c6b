#include "trace/events/rows.h"

#include "base/units.h"

#define BLOCK_BYTES 124
#define ROW_MAX_BYTES 40
#define SLAB_BITS 16
#define SLAB_BLOCKS (1U << SLAB_BITS)
#define SLABS_MAX (1U << (32 - SLAB_BITS))

enum {
	NEW_BATCH = 1 << 0,
	NEW_MACHINE = 1 << 1,
	HAS_ITEM = 1 << 2,
	IN_MICROSECONDS = 1 << 3,
	FLAG_BITS = 4,
};

struct row_block {
	uint32_t next; /* blocks count from 1 */
	uint8_t bytes[BLOCK_BYTES];
};

static struct row_block *block_at(const struct row_store *store, uint32_t index)
{
	return &store->slabs[index >> SLAB_BITS][index % SLAB_BLOCKS];
}

static uint32_t new_block(struct row_store *store)
{
	pthread_mutex_lock(&store->lock);
	if (!store->slabs)
		store->slabs = NEW(struct row_block *, SLABS_MAX);
	uint32_t index = ++store->block_count;
	if (!store->slabs[index >> SLAB_BITS])
		store->slabs[index >> SLAB_BITS] = NEW(struct row_block, SLAB_BLOCKS);
	pthread_mutex_unlock(&store->lock);
	return index;
}

static uint8_t *put_varint(uint8_t *out, uint64_t value)
{
	for (; value >= 0x80; value >>= 7)
		*out++ = (uint8_t)(value | 0x80);
	*out++ = (uint8_t)value;
	return out;
}

static uint8_t *put_signed(uint8_t *out, int64_t value)
{
	return put_varint(out, value < 0 ? ~((uint64_t)value << 1) : (uint64_t)value << 1);
}

static inline uint64_t take_varint(const uint8_t **next)
{
	uint64_t value = 0;
	for (int shift = 0;; shift += 7) {
		uint8_t byte = *(*next)++;
		value |= (uint64_t)(byte & 0x7f) << shift;
		if (byte < 0x80)
			return value;
	}
}

static int64_t take_signed(const uint8_t **next)
{
	uint64_t value = take_varint(next);
	return (int64_t)(value & 1 ? ~(value >> 1) : value >> 1);
}

static size_t encode(const struct row_chain *chain, const struct row *row, uint8_t *bytes)
{
	int64_t step_ns = row->time_ns - chain->time_ns;
	unsigned flags = (row->batch != chain->batch ? NEW_BATCH : 0) |
	                 (row->machine != chain->machine ? NEW_MACHINE : 0) |
	                 (row->item ? HAS_ITEM : 0) | (step_ns % NS_PER_US ? 0 : IN_MICROSECONDS);
	uint8_t *out = put_varint(bytes, ((uint64_t)row->point + 1) << FLAG_BITS | flags);
	if (flags & NEW_BATCH)
		out = put_signed(out, (int64_t)(row->batch - chain->batch));
	if (flags & NEW_MACHINE)
		out = put_varint(out, row->machine);
	if (flags & HAS_ITEM)
		out = mempcpy(out, &row->item, sizeof(row->item));
	return put_signed(out, flags & IN_MICROSECONDS ? step_ns / NS_PER_US : step_ns) - bytes;
}

void row_chain_append(struct row_store *store, struct row_chain *chain, const struct row *row)
{
	uint8_t bytes[ROW_MAX_BYTES];
	size_t length = encode(chain, row, bytes);
	if (!chain->first)
		chain->first = chain->last = new_block(store);

	struct row_block *block = block_at(store, chain->last);
	if (chain->used + length >= BLOCK_BYTES) {
		block->bytes[chain->used] = 0;
		if (!block->next)
			block->next = new_block(store);
		chain->last = block->next;
		chain->used = 0;
		block = block_at(store, chain->last);
	}
	memcpy(block->bytes + chain->used, bytes, length);
	chain->used += length;
	chain->time_ns = row->time_ns;
	chain->batch = row->batch;
	chain->machine = row->machine;
}

void row_chain_clear(struct row_chain *chain)
{
	*chain = (struct row_chain){ .first = chain->first, .last = chain->first };
}

struct row_cursor row_cursor_at(const struct row_store *store, const struct row_chain *chain)
{
	if (!chain->first)
		return (struct row_cursor){ 0 };
	const struct row_block *block = block_at(store, chain->first);
	return (struct row_cursor){ .store = store,
		                    .block = block,
		                    .next = block->bytes,
		                    .end = block_at(store, chain->last)->bytes + chain->used };
}

/* Requests overlap in a log, so the blocks of one lie apart. */
static void prefetch_block(const struct row_block *block)
{
	__builtin_prefetch(block);
	__builtin_prefetch(&block->bytes[BLOCK_BYTES / 2]);
	__builtin_prefetch(&block->bytes[BLOCK_BYTES - 1]);
}

bool row_cursor_next(struct row_cursor *cursor)
{
	if (cursor->next == cursor->end)
		return false;
	if (!*cursor->next) {
		cursor->block = block_at(cursor->store, cursor->block->next);
		cursor->next = cursor->block->bytes;
	}

	if (cursor->next == cursor->block->bytes && cursor->block->next)
		prefetch_block(block_at(cursor->store, cursor->block->next));

	struct row *row = &cursor->row;
	const uint8_t *next = cursor->next;
	uint64_t head = take_varint(&next);
	row->point = (head >> FLAG_BITS) - 1;
	row->sequence++;
	if (head & NEW_BATCH)
		row->batch += take_signed(&next);
	if (head & NEW_MACHINE)
		row->machine = take_varint(&next);
	row->item = 0;
	if (head & HAS_ITEM) {
		memcpy(&row->item, next, sizeof(row->item));
		next += sizeof(row->item);
	}
	row->time_ns += take_signed(&next) * (head & IN_MICROSECONDS ? NS_PER_US : 1);
	cursor->next = next;
	return true;
}

void row_store_free(struct row_store *store)
{
	for (size_t i = 0; store->slabs && i <= store->block_count >> SLAB_BITS; i++)
		free(store->slabs[i]);
	free(store->slabs);
}
