#include "advice/tally_layout.h"

void tally_clear(struct tally *tally)
{
	if (!tally->used)
		return;
	for (unsigned slot = 0; slot < TALLY_QUERIES_MAX; slot++) {
		tally->words_of[slot] = 0;
		for (unsigned loss = 0; loss < LOSS_COUNT; loss++)
			tally->losses[slot][loss] = 0;
	}
	for (size_t at = 0; at < sizeof(tally->chains); at += 8)
		word_store((uint8_t *)tally->chains + at, 0);
	tally->used = 0;
}

void tally_count_loss(struct tally *tally, unsigned slot, enum query_loss loss)
{
	if (!tally->used)
		tally->used = 1;
	tally->losses[slot % TALLY_QUERIES_MAX][loss]++;
}

void tally_count_lost(struct tally *tally, unsigned slot)
{
	tally_count_loss(tally, slot, LOSS_MISSED);
}
