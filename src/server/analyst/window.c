#include "server/analyst/window.h"

#include "base/clock.h"
#include "server/analyst/bounds.h"

int window_find(struct store *store, int64_t length_ns, struct window *out, struct error *err)
{
	int64_t now_ns = unix_ns();
	struct request_search search = { .filter.range = { 1, now_ns }, .limit = 1 };
	struct request_rows newest = { 0 };
	int rc = store_find_requests(store, &search, &newest, err);
	out->newest_ns = newest.rows.count ? newest.rows.items[0].start_ns : now_ns;
	out->range = (struct time_range){ MAX(out->newest_ns - length_ns, 1),
		                          now_ns + PLAUSIBLY_AHEAD_NS };
	vec_free(&newest.rows);
	return rc;
}

struct latency_summary latency_of_summary(const struct group_summary *summary)
{
	return (struct latency_summary){
		.count = summary->count,
		.weight = summary->weight,
		.mean_ns = summary->mean_ns,
		.cov = summary->cov,
		.min_ns = (double)summary->min_ns,
		.p50_ns = group_summary_quantile_ns(summary, 0.5),
		.p99_ns = group_summary_quantile_ns(summary, 0.99),
		.max_ns = (double)summary->max_ns,
	};
}

static int compare_counts(const void *left, const void *right)
{
	const struct group_summary *a = left;
	const struct group_summary *b = right;
	return COMPARE(b->count, a->count) ?: strcmp(a->group->text, b->group->text);
}

void summaries_sort_by_count(struct group_summaries *summaries)
{
	vec_sort(&summaries->groups, compare_counts);
}
