#include "advice/advice.h"
#include "advice/bag.h"

void baggage_copy(struct baggage *to, const struct baggage *from)
{
	uint32_t length = __atomic_load_n(&from->length, __ATOMIC_RELAXED);
	uint32_t frozen = __atomic_load_n(&from->frozen, __ATOMIC_RELAXED);
	if (length > BAGGAGE_BYTES_MAX)
		length = 0;
	to->length = length;
	to->frozen = frozen <= length ? frozen : length;
	for (uint32_t at = 0; at < length; at += 8)
		word_store(to->bytes + at, word_load(from->bytes + at));
}

void baggage_freeze(struct baggage *baggage)
{
	/* Or a long chain of forks would leave a block for each. */
	if (baggage->frozen && baggage->frozen < baggage->length)
		bag_fold_blocks(baggage);
	baggage->frozen = baggage->length;
}

void baggage_give_back(struct baggage *baggage, struct baggage *reply)
{
	uint32_t start = baggage_own_start(baggage);
	reply->frozen = 0;
	reply->length = baggage_length(baggage) - start;
	bytes_copy(reply->bytes, baggage->bytes + start, reply->length);
	baggage_freeze(baggage);
}

static bool is_wanted(const struct advice_set *set, uint32_t query)
{
	for (uint32_t i = 0; i < set->count; i++) {
		if (query == set->items[i].query || query == BLOCK_ANY_QUERY)
			return true;
	}
	return false;
}

void baggage_join(struct baggage *baggage, const struct baggage *branch,
                  const struct advice_set *set)
{
	uint32_t at = baggage_own_start(branch);
	for (struct block block; block_at(branch, at, &block); at += block_size(block)) {
		if (is_wanted(set, block_query(block)))
			bag_add_block(baggage, branch->bytes + at);
	}
	if (at != baggage_length(branch))
		baggage_mark_incomplete(baggage);
}

void baggage_mark_incomplete(struct baggage *baggage)
{
	bag_note_losses(baggage, BLOCK_ANY_QUERY, LOSS_BIT(LOSS_MISSED));
}
