/* The moving window. It reaches back from the newest request, so that an old recording has one too.
 * Requests from the future never move it: they are in it, unless they are absurd. */
#pragma once

#include "result/group.h"
#include "store/store.h"

struct window {
	struct time_range range;
	int64_t newest_ns; /* the latest start that is not in the future; else the present */
};

int window_find(struct store *store, int64_t length_ns, struct window *out, struct error *err);

/* All of its figures but the histogram. */
struct latency_summary latency_of_summary(const struct group_summary *summary);
void summaries_sort_by_count(struct group_summaries *summaries); /* the largest first */
