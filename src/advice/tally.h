/* A tally: where one thread aggregates what the sinks of all queries emit, for the node to read.
 * All zeroes is empty. It holds no pointer, and no content can lead its writer or its reader
 * outside it. The two never use it at the same time. */
#pragma once

#include "advice/datum.h"

#define TALLY_QUERIES_MAX 16

#define TALLY_CHAINS 2048
#define TALLY_WORDS 32000

/* Why a result lacks something. Each is counted in occurrences of the sink. */
enum query_loss {
	LOSS_BAGGAGE_FULL,
	LOSS_TOO_MUCH_WORK, /* a join exploded, or long texts were matched */
	LOSS_MISSED,        /* advice could not be run, or baggage did not arrive whole */
	LOSS_TALLY_FULL,    /* there was no room even in the overflow row */
	LOSS_COUNT,
};

struct tally {
	uint32_t used; /* 0 exactly if it is empty */
	/* The rest is the engine's own: see tally_layout.h. */
	uint16_t words_of[TALLY_QUERIES_MAX];
	uint64_t losses[TALLY_QUERIES_MAX][LOSS_COUNT];
	uint16_t chains[TALLY_CHAINS];
	uint64_t words[TALLY_WORDS];
};

void tally_clear(struct tally *tally); /* it touches none of the words */
/* Counts an occurrence of the query in this slot that could not be run. */
void tally_count_lost(struct tally *tally, unsigned slot);
void tally_count_loss(struct tally *tally, unsigned slot, enum query_loss loss);
