/* Each shard sums its requests by group and histogram bucket, and by group and step. All that is
 * left to do here is to add those sums up. */
#include <math.h>

#include "base/map.h"
#include "store/clickhouse/requests.h"

#define SUMS "count(), sum(has_failed), sum(weight), sum(weight * duration_ns), max(duration_ns)"

/* What SUMS gives. */
struct sums {
	uint64_t count, failed_count;
	double weight, weighted_ns;
	int64_t max_ns;
};

/* Until the end, each mean_ns holds a weighted sum, and each cov a weighted sum of squares. */
struct merging {
	struct group_summaries *out;
	struct map places; /* of the groups in `out`, by symbol */
};

/* What replaces a row arrived later, so only the arrivals since the range's first are compared.
 * Few traces have two rows, and those are found first, by half of the id, which is cheap. */
static void append_current_rows(struct buffer *sql, const struct request_filter *filter)
{
	struct buffer recent = { 0 };
	buffer_printf(&recent, "FROM requests WHERE arrived_ns >= (SELECT min(arrived_ns)");
	clickhouse_append_filter(&recent, &(struct request_filter){ .range = filter->range });
	buffer_printf(&recent, ")");

	clickhouse_append_filter(sql, filter);
	buffer_printf(
		sql,
		" AND (trace_high, trace_low, arrived_ns) NOT IN (SELECT trace_high, trace_low, "
		"arrayJoin(arrayPopBack(arraySort(groupUniqArray(arrived_ns)))) %s "
		"AND trace_low IN (SELECT trace_low %s GROUP BY trace_low HAVING count() > 1) "
		"GROUP BY trace_high, trace_low)",
		recent.data, recent.data);
	buffer_free(&recent);
}

static struct sums take_sums(struct slice *rows)
{
	struct sums sums;
	sums.count = binary_take_unsigned(rows);
	sums.failed_count = binary_take_unsigned(rows);
	sums.weight = binary_take_real(rows);
	sums.weighted_ns = binary_take_real(rows);
	sums.max_ns = binary_take_signed(rows);
	return sums;
}

static struct group_summary *find_group(struct merging *merging, const struct symbol *name)
{
	struct group_summaries *out = merging->out;
	uint32_t place = map_get_or_add(&merging->places, (uintptr_t)name, 0, out->groups.count);
	struct group_summary empty = {
		.group = name,
		.min_ns = INT64_MAX,
		.max_ns = INT64_MIN,
		.first_start_ns = INT64_MAX,
		.last_start_ns = INT64_MIN,
	};
	if (place == out->groups.count)
		vec_push(&out->groups, empty);
	return &out->groups.items[place];
}

static void add_to_histogram(struct group_summary *group, uint32_t index, struct sums sums)
{
	vec_for_each(bucket, &group->histogram) {
		if (bucket->index == index) {
			bucket->count += sums.count;
			bucket->weight += sums.weight;
			return;
		}
	}
	vec_push(&group->histogram, (struct histogram_bucket){ index, sums.count, sums.weight });
}

static void lower_to(int64_t *bound, int64_t value)
{
	*bound = MIN(*bound, value);
}

static void raise_to(int64_t *bound, int64_t value)
{
	*bound = MAX(*bound, value);
}

static void merge_bucket(struct merging *merging, struct slice *rows)
{
	struct group_summary *group = find_group(merging, binary_take_symbol(rows));
	uint32_t index = binary_take_unsigned(rows);
	struct sums sums = take_sums(rows);
	add_to_histogram(group, index, sums);
	group->count += sums.count;
	group->failed_count += sums.failed_count;
	group->weight += sums.weight;
	group->mean_ns += sums.weighted_ns;
	raise_to(&group->max_ns, sums.max_ns);

	group->cov += binary_take_real(rows);
	group->failed_weight += binary_take_real(rows);
	group->span_count += binary_take_unsigned(rows);
	lower_to(&group->min_ns, binary_take_signed(rows));
	lower_to(&group->first_start_ns, binary_take_signed(rows));
	raise_to(&group->last_start_ns, binary_take_signed(rows));
	group->service = binary_take_symbol(rows);
	group->operation = binary_take_symbol(rows);
}

static int merge_buckets(struct merging *merging, struct clickhouse *self,
                         const struct summary_request *request, struct error *err)
{
	struct buffer sql = { 0 };
	struct buffer reply = { 0 };
	buffer_printf(&sql,
	              "SELECT group_name, "
	              "toUInt64(%d * log2(toFloat64(greatest(duration_ns, 1)))) AS bucket, " SUMS
	              ", "
	              "sum(weight * duration_ns * duration_ns), sum(weight * has_failed), "
	              "sum(span_count), min(duration_ns), min(start_ns), max(start_ns), "
	              "argMin(service, arrived_ns), argMin(operation, arrived_ns)",
	              HISTOGRAM_BUCKETS_PER_DOUBLING);
	append_current_rows(&sql, &request->filter);
	buffer_printf(&sql, " GROUP BY group_name, bucket");
	int rc = clickhouse_select_all(self, sql.data, &reply, err);
	for (struct slice rows = buffer_slice(&reply); rows.length;)
		merge_bucket(merging, &rows);
	buffer_free(&sql);
	buffer_free(&reply);
	return rc;
}

static void merge_step(struct merging *merging, struct slice *rows)
{
	uint32_t place = map_get(&merging->places, (uintptr_t)binary_take_symbol(rows), 0);
	uint64_t index = binary_take_unsigned(rows);
	struct sums sums = take_sums(rows);
	if (place == MAP_MISSING) /* it has appeared since the groups were read */
		return;
	struct group_summary *group = &merging->out->groups.items[place];
	if (index >= group->series.count)
		return;
	struct series_step *step = &group->series.items[index];
	step->count += sums.count;
	step->failed_count += sums.failed_count;
	step->weight += sums.weight;
	step->mean_ns += sums.weighted_ns;
	raise_to(&step->max_ns, sums.max_ns);
}

static int merge_steps(struct merging *merging, struct clickhouse *self,
                       const struct summary_request *request, struct error *err)
{
	vec_for_each(group, &merging->out->groups) {
		group->series.items = NEW(struct series_step, request->step_count);
		group->series.count = group->series.capacity = request->step_count;
	}
	struct buffer sql = { 0 };
	struct buffer reply = { 0 };
	buffer_printf(&sql,
	              "SELECT group_name, "
	              "intDiv(toUInt64(start_ns - (%" PRId64 ")), %" PRIu64 ") AS place, " SUMS,
	              request->filter.range.since_ns, summary_step_ns(request));
	append_current_rows(&sql, &request->filter);
	buffer_printf(&sql, " GROUP BY group_name, place");
	int rc = clickhouse_select_all(self, sql.data, &reply, err);
	for (struct slice rows = buffer_slice(&reply); rows.length;)
		merge_step(merging, &rows);
	buffer_free(&sql);
	buffer_free(&reply);
	return rc;
}

static double ratio(double sum, double total)
{
	return total > 0 ? sum / total : 0;
}

static void finish_group(struct group_summary *group)
{
	double mean_ns = ratio(group->mean_ns, group->weight);
	double variance = ratio(group->cov, group->weight) - mean_ns * mean_ns;
	bool varies = group->min_ns != group->max_ns && variance > 0;
	group->mean_ns = mean_ns;
	group->cov = varies ? ratio(sqrt(variance), mean_ns) : 0;
	group_summary_sort_histogram(group);
	vec_for_each(step, &group->series)
		step->mean_ns = ratio(step->mean_ns, step->weight);
}

int clickhouse_summarize(struct store *store, const struct summary_request *request,
                         struct group_summaries *out, struct error *err)
{
	struct merging merging = { .out = out };
	int rc = merge_buckets(&merging, clickhouse_of(store), request, err);
	if (!rc && request->step_count)
		rc = merge_steps(&merging, clickhouse_of(store), request, err);
	vec_for_each(group, &out->groups)
		finish_group(group);
	map_free(&merging.places);
	return rc;
}
