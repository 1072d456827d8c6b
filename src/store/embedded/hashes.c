#include "store/embedded/hashes.h"

#include "store/codec/columns.h"

#define SIEVE_WORDS (1 << 13)

static uint32_t hash_of(struct trace_id id)
{
	return (uint32_t)hash_pair(id.high, id.low);
}

void hash_list_add(struct hash_list *list, struct trace_id id)
{
	uint32_t hash = htole32(hash_of(id));
	uint32_t fresh = list->seen.count;
	if (map_get_or_add(&list->seen, hash, 0, fresh) == fresh)
		buffer_append(&list->bytes, (struct slice){ (const char *)&hash, sizeof(hash) });
}

struct buffer hash_list_finish(struct hash_list *list)
{
	struct buffer finished = { 0 };
	column_put_word(&finished, slice_hash(buffer_slice(&list->bytes)));
	buffer_append(&finished, buffer_slice(&list->bytes));
	buffer_free(&list->bytes);
	map_free(&list->seen);
	return finished;
}

/* Two bits of one word. */
static uint64_t sieve_bits(uint32_t hash)
{
	return UINT64_C(1) << (hash >> 26) | UINT64_C(1) << (hash >> 20 & 63);
}

uint32_t wanted_add(struct wanted *wanted, struct trace_id id)
{
	if (!wanted->bits)
		wanted->bits = NEW(uint64_t, SIEVE_WORDS);
	uint32_t hash = hash_of(id);
	wanted->bits[hash % SIEVE_WORDS] |= sieve_bits(hash);
	map_set(&wanted->hashes, hash, 0, 0);
	return map_get_or_add(&wanted->numbers, id.high, id.low, wanted->numbers.count);
}

bool wanted_may_be_in(const struct wanted *wanted, struct slice list)
{
	if (!wanted->bits)
		return false;
	struct column source = { .rest = list };
	uint64_t checksum = column_take_word(&source);
	struct slice hashes = source.rest;
	if (source.is_overrun || checksum != slice_hash(hashes))
		return true;
	for (size_t at = 0; at + sizeof(uint32_t) <= hashes.length; at += sizeof(uint32_t)) {
		uint32_t hash = 0;
		memcpy(&hash, hashes.data + at, sizeof(hash));
		hash = le32toh(hash);
		uint64_t bits = sieve_bits(hash);
		if ((wanted->bits[hash % SIEVE_WORDS] & bits) == bits &&
		    map_get(&wanted->hashes, hash, 0) != MAP_MISSING)
			return true;
	}
	return false;
}

void wanted_free(struct wanted *wanted)
{
	map_free(&wanted->numbers);
	map_free(&wanted->hashes);
	free(wanted->bits);
}
