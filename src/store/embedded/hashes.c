#include "store/embedded/hashes.h"

#include "store/embedded/word_list.h"

static uint32_t hash_of(struct trace_id id)
{
	return (uint32_t)hash_pair(id.high, id.low);
}

void hash_list_add(struct hash_list *list, struct trace_id id)
{
	uint32_t hash = hash_of(id);
	uint32_t fresh = list->seen.count;
	if (map_get_or_add(&list->seen, hash, 0, fresh) == fresh)
		word_append(&list->words, hash);
}

struct buffer hash_list_finish(struct hash_list *list)
{
	map_free(&list->seen);
	return word_list_finish(&list->words);
}

uint32_t wanted_add(struct wanted *wanted, struct trace_id id)
{
	if (!wanted->bits)
		wanted->bits = NEW(uint64_t, SIEVE_WORDS);
	uint32_t hash = hash_of(id);
	wanted->bits[hash % SIEVE_WORDS] |= sieve_bits(hash);
	map_set(&wanted->hashes, hash, 0, 0);
	vec_push(&wanted->hash_list, hash);
	return map_get_or_add(&wanted->numbers, id.high, id.low, wanted->numbers.count);
}

bool wanted_may_be_in(const struct wanted *wanted, struct slice list)
{
	if (!wanted->bits)
		return false;
	struct slice hashes;
	if (!word_list_open(list, &hashes))
		return true;
	for (size_t i = 0; i < word_count(hashes); i++) {
		if (wanted_has_hash(wanted, word_at(hashes, i)))
			return true;
	}
	return false;
}

void wanted_free(struct wanted *wanted)
{
	map_free(&wanted->numbers);
	map_free(&wanted->hashes);
	vec_free(&wanted->hash_list);
	free(wanted->bits);
}
