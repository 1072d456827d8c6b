#include "analysis/clusters/metrics.h"

#include <math.h>

#include "base/text.h"
#include "base/units.h"
#include "trace/wait.h"

#define SITES_MAX 64
#define RESOLUTION_SHARE 0.0025 /* of the median latency, or of another metric's mean */
#define FEW_VALUES 4

/* Some sources give whole milliseconds. */
static double clock_step_ns(const double *times_ns, size_t count)
{
	int64_t step_ns = NS_PER_MS;
	for (size_t i = 0; i < count && step_ns > 1; i++) {
		while ((int64_t)fmin(times_ns[i], (double)TIME_MAX_NS) % step_ns)
			step_ns /= 10;
	}
	return (double)step_ns;
}

/* The least gap, such as 1 for a count or a page for memory. A few values are kinds, though, and
 * not roundings. */
static double amount_step(const double *values, size_t count)
{
	double *known = NEW(double, count);
	struct sample sample = { .values = known };
	for (size_t i = 0; i < count; i++) {
		if (!isnan(values[i]))
			known[sample.count++] = values[i];
	}
	size_t *order = sample_order(sample);
	size_t gaps = 0;
	double step = INFINITY;
	for (size_t i = 1; i < sample.count; i++) {
		double gap = known[order[i]] - known[order[i - 1]];
		gaps += gap > 0;
		step = gap > 0 ? fmin(step, gap) : step;
	}
	free(order);
	free(known);
	return gaps < FEW_VALUES ? 0 : step;
}

/* The geometric mean of those that are not zero, which outliers cannot own. */
static double typical_size(const double *values, size_t count)
{
	double sum = 0;
	double sizes = 0;
	for (size_t i = 0; i < count; i++) {
		if (isfinite(values[i]) && values[i] != 0) {
			sum += log(fabs(values[i]));
			sizes++;
		}
	}
	return sizes > 0 ? exp(sum / sizes) : 1;
}

/* Takes over the values. */
static void add_metric(struct metrics *metrics, struct metric_label label, double *values)
{
	size_t count = metrics->cohort->count;
	bool is_part_of_latency = label.place.operation.name;
	double size = is_part_of_latency ? fmax(metrics->cohort->median_ns, 1)
	                                 : typical_size(values, count);
	struct dimension dimension = {
		.values = values,
		.resolution = RESOLUTION_SHARE * size,
		.step = label.is_time ? clock_step_ns(values, count) : amount_step(values, count),
	};
	vec_push(&metrics->dimensions, dimension);
	vec_push(&metrics->labels, label);
}

static void add_duration(struct metrics *metrics)
{
	struct sample latency = metrics->cohort->latency;
	add_metric(metrics, (struct metric_label){ .name = "duration", .is_time = true },
	           memory_duplicate(latency.values, latency.count, sizeof(double)));
}

/* Per site of the table, room for its times if it is among those with the most; else NULL. */
static double **choose_sites(const struct cohort *cohort)
{
	size_t site_count = cohort->table->sites.count;
	double *totals_ns = NEW(double, site_count);
	for (size_t member = 0; member < cohort->count; member++) {
		request_for_each_piece(piece, cohort->members[member])
			totals_ns[piece_site(cohort->table, piece)] += piece->time_ns;
	}
	size_t *order = sample_order((struct sample){ .values = totals_ns, .count = site_count });
	double **times_ns = NEW(double *, site_count);
	for (size_t rank = site_count - MIN(site_count, SITES_MAX); rank < site_count; rank++) {
		if (totals_ns[order[rank]] > 0)
			times_ns[order[rank]] = NEW(double, cohort->count);
	}
	free(order);
	free(totals_ns);
	return times_ns;
}

/* Side branches count too. Which of two parallel calls is on the critical path is often chance, and
 * would give each a false mode at zero. */
static void add_sites(struct metrics *metrics)
{
	const struct cohort *cohort = metrics->cohort;
	double **times_ns = choose_sites(cohort);
	for (size_t member = 0; member < cohort->count; member++) {
		request_for_each_piece(piece, cohort->members[member]) {
			double *site_ns = times_ns[piece_site(cohort->table, piece)];
			if (site_ns)
				site_ns[member] += piece->time_ns;
		}
	}
	for (uint32_t site = 0; site < cohort->table->sites.count; site++) {
		struct metric_label label = { .place = edge_table_place(cohort->table, site),
			                      .is_time = true };
		if (times_ns[site])
			add_metric(metrics, label, times_ns[site]);
	}
	free(times_ns);
}

/* A thread's metric includes those of the calls that it made. */
static bool is_counted_by_caller(const struct trace *trace, uint32_t index,
                                 const struct symbol *key)
{
	const struct span *span = &trace->spans[index];
	const struct span *caller = index ? &trace->spans[span->parent] : NULL;
	return caller && caller->resource == span->resource && caller->thread == span->thread &&
	       metric_of(key) != METRIC_COUNT && attributes_find(caller->attributes, key);
}

/* Both give NAN if the request has none. */
static double sum_attribute(const struct request *request, const struct symbol *key)
{
	const struct trace *trace = request->trace;
	double sum = NAN;
	for (uint32_t i = 0; i <= trace->spans[0].descendants; i++) {
		const struct attribute *value = attributes_find(trace->spans[i].attributes, key);
		double number = 0;
		if (value && attribute_to_number(value, &number) &&
		    !is_counted_by_caller(trace, i, key))
			sum = isnan(sum) ? number : sum + number;
	}
	return sum;
}

static double sum_durations_ns(const struct edge_table *table, const struct request *request,
                               const bool *is_named)
{
	const struct span *spans = request->trace->spans;
	double sum_ns = NAN;
	for (uint32_t i = 0; i <= spans[0].descendants; i++) {
		if (!is_named[request_operation(table, request, i)])
			continue;
		sum_ns = (isnan(sum_ns) ? 0 : sum_ns) + (double)span_duration_ns(&spans[i]);
		i += spans[i].descendants;
	}
	return sum_ns;
}

/* Takes over the sums. A missing one is zero, but a kernel metric was then not being measured. */
static bool add_sums(struct metrics *metrics, struct metric_label label, double *sums)
{
	bool is_sampled = metric_of(symbol_of(label.name)) != METRIC_COUNT;
	bool is_found = false;
	for (size_t i = 0; i < metrics->cohort->count; i++) {
		is_found |= !isnan(sums[i]);
		sums[i] = isnan(sums[i]) && !is_sampled ? 0 : sums[i];
	}
	if (is_found)
		add_metric(metrics, label, sums);
	else
		free(sums);
	return is_found;
}

static bool add_attribute(struct metrics *metrics, const struct symbol *key)
{
	const struct cohort *cohort = metrics->cohort;
	double *sums = NEW(double, cohort->count);
	for (size_t i = 0; i < cohort->count; i++)
		sums[i] = sum_attribute(cohort->members[i], key);
	return add_sums(metrics, (struct metric_label){ .name = key->text }, sums);
}

static bool add_operation(struct metrics *metrics, const char *pattern)
{
	const struct cohort *cohort = metrics->cohort;
	const struct edge_table *table = cohort->table;
	bool *is_named = NEW(bool, table->operations.count);
	struct buffer name = { 0 };
	for (size_t i = 0; i < table->operations.count; i++) {
		struct frame frame = table->operations.items[i];
		buffer_clear(&name);
		buffer_printf(&name, "%s:%s", frame.service->text, frame.name->text);
		is_named[i] = name_matches(pattern, name.data);
	}
	double *sums_ns = NEW(double, cohort->count);
	for (size_t i = 0; i < cohort->count; i++)
		sums_ns[i] = sum_durations_ns(table, cohort->members[i], is_named);
	buffer_free(&name);
	free(is_named);
	return add_sums(metrics, (struct metric_label){ .name = pattern, .is_time = true },
	                sums_ns);
}

struct metrics metrics_default(const struct cohort *cohort)
{
	struct metrics metrics = { .cohort = cohort };
	/* A mode at a site says why, and no other site's outliers blur it. */
	add_duration(&metrics);
	vec_last(&metrics.dimensions)->is_last_resort = true;
	add_sites(&metrics);
	for (enum span_metric metric = 0; metric < METRIC_COUNT; metric++)
		add_attribute(&metrics, metric_key(metric));
	return metrics;
}

struct metrics metrics_named(const struct cohort *cohort, struct metric_names names, bool *found)
{
	struct metrics metrics = { .cohort = cohort };
	for (size_t i = 0; i < names.count; i++) {
		const char *name = names.items[i];
		if (strcmp(name, "duration") == 0) {
			add_duration(&metrics);
			found[i] = true;
		} else if (add_attribute(&metrics, symbol_of(name)) ||
		           add_operation(&metrics, name)) {
			found[i] = true;
		}
	}
	return metrics;
}

void metrics_release(struct metrics *metrics)
{
	vec_for_each(dimension, &metrics->dimensions)
		free(dimension->values);
	vec_free(&metrics->dimensions);
	vec_free(&metrics->labels);
}
