/* Which traces a block holds: a word list with a hash of each. A B-tree of random ids would dirty
 * a page for every trace; these are written once, and scanned. */
#pragma once

#include "base/buffer.h"
#include "base/map.h"
#include "base/vec.h"
#include "trace/id.h"

#define SIEVE_WORDS (1 << 13)

/* A zeroed list is empty and ready. */
struct hash_list {
	struct buffer words;
	struct map seen;
};

void hash_list_add(struct hash_list *list, struct trace_id id);
struct buffer hash_list_finish(struct hash_list *list); /* the caller's; the list is freed */

/* The traces that are sought. A zeroed set is empty and ready. */
struct wanted {
	struct map numbers; /* from 0, in the order of adding */
	VEC(uint32_t) hash_list;
	struct map hashes; /* the same, as a set */
	uint64_t *bits;    /* a sieve before `hashes`, small enough to stay in the cache */
};

uint32_t wanted_add(struct wanted *wanted, struct trace_id id); /* returns its number */
/* Rarely true in error, and always if the list is damaged. */
bool wanted_may_be_in(const struct wanted *wanted, struct slice list);
void wanted_free(struct wanted *wanted);

/* Two bits of one word. */
static inline uint64_t sieve_bits(uint32_t hash)
{
	return UINT64_C(1) << (hash >> 26) | UINT64_C(1) << (hash >> 20 & 63);
}

/* Something must be sought. */
static inline bool wanted_has_hash(const struct wanted *wanted, uint32_t hash)
{
	uint64_t bits = sieve_bits(hash);
	return (wanted->bits[hash % SIEVE_WORDS] & bits) == bits &&
	       map_get(&wanted->hashes, hash, 0) != MAP_MISSING;
}

/* MAP_MISSING if it is not sought. */
static inline uint32_t wanted_number(const struct wanted *wanted, struct trace_id id)
{
	return map_get(&wanted->numbers, id.high, id.low);
}
