/* A row for each request: what searches and group statistics need, without the spans. */
#pragma once

#include "base/symbol.h"
#include "base/vec.h"
#include "trace/id.h"

/* From `since_ns` up to, but not including, `until_ns`. 0 is no bound. */
struct time_range {
	int64_t since_ns, until_ns;
};

static inline bool time_range_holds(struct time_range range, int64_t ns)
{
	return (!range.since_ns || ns >= range.since_ns) &&
	       (!range.until_ns || ns < range.until_ns);
}

struct request_row {
	struct trace_id trace;
	const struct symbol *group, *service, *operation; /* never NULL */
	int64_t start_ns, duration_ns;
	double weight; /* the requests that it stands for */
	uint32_t span_count;
	bool has_failed;
};

/* A zeroed one is empty and ready; release `rows` with vec_free(). */
struct request_rows {
	VEC(struct request_row) rows;
	bool has_more; /* after this page */
};

enum request_outcome {
	OUTCOME_ANY,
	OUTCOME_FAILED,
	OUTCOME_SUCCEEDED,
};

/* A zeroed one lets all pass. Names are whole and exact, and are text so that what people type is
 * never interned. */
struct request_filter {
	const char *group, *service, *operation;  /* NULL for any */
	struct time_range range;                  /* on the start */
	int64_t min_duration_ns, max_duration_ns; /* inclusive; 0 for no bound */
	enum request_outcome outcome;
};

/* Ties go to the greater trace id, by its high half first. */
enum request_order {
	ORDER_NEWEST,
	ORDER_SLOWEST,
};

struct request_search {
	struct request_filter filter;
	enum request_order order;
	size_t offset, limit; /* the page; memory grows with their sum */
};

struct summary_request {
	struct request_filter filter;
	/* The series divides the filter's range, which must then have both bounds, into this many
	 * steps of summary_step_ns() each. 0 for no series. */
	size_t step_count;
};

#define SUMMARY_MAX_STEPS 10000

/* Bucket b holds the durations d with floor(16 log2(max(d, 1))) = b, so each is 4.4% wide. */
#define HISTOGRAM_BUCKETS_PER_DOUBLING 16

struct histogram_bucket {
	uint32_t index;
	uint64_t count;
	double weight;
};

struct series_step {
	uint64_t count, failed_count;
	double weight, mean_ns; /* 0 if there were none */
	int64_t max_ns;
};

/* Counts are of rows. Means, the CoV and quantiles are weighted. */
struct group_summary {
	const struct symbol *group;
	const struct symbol *service, *operation; /* of one of its rows */
	uint64_t count, failed_count, span_count;
	double weight, failed_weight;
	double mean_ns, cov; /* the population's standard deviation over the mean */
	int64_t min_ns, max_ns;
	int64_t first_start_ns, last_start_ns;
	VEC(struct histogram_bucket) histogram; /* those that are not empty, in order */
	VEC(struct series_step) series;         /* every step */
};

struct group_summaries {
	VEC(struct group_summary) groups; /* in order of name */
};

void request_rows_sort(struct request_row *rows, size_t count, enum request_order order);

uint32_t histogram_index(int64_t duration_ns);
double histogram_lower_ns(uint32_t index); /* the upper bound is that of the next index */

/* The range's length over the count of steps, rounded up. */
uint64_t summary_step_ns(const struct summary_request *request);
/* Interpolated in the histogram; `fraction` is from 0 to 1. */
double group_summary_quantile_ns(const struct group_summary *summary, double fraction);
void group_summary_sort_histogram(struct group_summary *summary);
void group_summaries_free(struct group_summaries *summaries);
