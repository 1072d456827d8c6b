/* Finds requests that never end, which no trace can show. docs/stalls.md has the rules. Two watches
 * name stragglers; this samples them, and makes one finding of those that are stuck in one place. A
 * zeroed one is ready. */
#pragma once

#include "node/native/stalls/spinners.h"
#include "result/report.h"

struct stalls {
	struct overdue overdue;
	struct spinners spinners;
	straggler_list stragglers; /* the oldest first */
	int64_t sampled_ns;
	bool is_closed; /* the program has been told to end, so nothing that it does counts */

	finding_list announced; /* and not yet seen to end */
	finding_list news;
};

void stalls_free(struct stalls *stalls);

/* Takes a sample if one is due. Returns how soon it wants to be called again. */
int64_t stalls_tend(struct stalls *stalls, struct crew *crew);
void stalls_observe(struct stalls *stalls, struct crew *crew,
                    const struct observation *observation);

/* For a caller that has named and located the stragglers by itself. */
void stalls_gather_news(struct stalls *stalls, const struct config *config, int64_t now_ns);

void stalls_report(const struct stalls *stalls, const struct config *config, struct report *report);
