#include "store/requests.h"

#include <math.h>

static int compare_ties(const struct request_row *a, const struct request_row *b)
{
	return COMPARE(b->trace.high, a->trace.high) ?: COMPARE(b->trace.low, a->trace.low);
}

static int compare_newest(const void *left, const void *right)
{
	const struct request_row *a = left;
	const struct request_row *b = right;
	return COMPARE(b->start_ns, a->start_ns) ?: compare_ties(a, b);
}

static int compare_slowest(const void *left, const void *right)
{
	const struct request_row *a = left;
	const struct request_row *b = right;
	return COMPARE(b->duration_ns, a->duration_ns) ?: compare_ties(a, b);
}

void request_rows_sort(struct request_row *rows, size_t count, enum request_order order)
{
	array_sort(rows, count, sizeof(*rows),
	           order == ORDER_NEWEST ? compare_newest : compare_slowest);
}

uint32_t histogram_index(int64_t duration_ns)
{
	return (uint32_t)(HISTOGRAM_BUCKETS_PER_DOUBLING * log2((double)MAX(duration_ns, 1)));
}

double histogram_lower_ns(uint32_t index)
{
	return exp2((double)index / HISTOGRAM_BUCKETS_PER_DOUBLING);
}

uint64_t summary_step_ns(const struct summary_request *request)
{
	struct time_range range = request->filter.range;
	uint64_t length_ns = (uint64_t)range.until_ns - (uint64_t)range.since_ns;
	return (length_ns - 1) / request->step_count + 1;
}

double group_summary_quantile_ns(const struct group_summary *summary, double fraction)
{
	double left = fraction * summary->weight;
	vec_for_each(bucket, &summary->histogram) {
		if (bucket->weight > 0 && left <= bucket->weight) {
			double low =
				fmax(histogram_lower_ns(bucket->index), (double)summary->min_ns);
			double high = histogram_lower_ns(bucket->index + 1);
			high = fmin(high, (double)summary->max_ns);
			return fmin(low + (high - low) * left / bucket->weight, high);
		}
		left -= bucket->weight;
	}
	return (double)summary->max_ns;
}

static int compare_buckets(const void *left, const void *right)
{
	const struct histogram_bucket *a = left;
	const struct histogram_bucket *b = right;
	return COMPARE(a->index, b->index);
}

void group_summary_sort_histogram(struct group_summary *summary)
{
	vec_sort(&summary->histogram, compare_buckets);
}

void group_summaries_free(struct group_summaries *summaries)
{
	vec_for_each(summary, &summaries->groups) {
		vec_free(&summary->histogram);
		vec_free(&summary->series);
	}
	vec_free(&summaries->groups);
}
