#include "analysis/clusters/clusters.h"

#include <math.h>

#include "analysis/clusters/traits.h"
#include "analysis/edges/grouping.h"
#include "stats/significance.h"
#include "stats/split.h"

#define SLOW_RATIO 1.1
#define SLOW_Z_MIN 3
#define BASELINE_QUANTILE 0.25
#define SPREAD_ALPHA 0.001
#define CUT_MEMBERS_MIN 5

struct part {
	member_list members;
	struct latency_summary latency;
	struct moments logs; /* of the latencies */
};

/* One group's clusters. */
struct parts {
	struct part items[CLUSTERS_MAX]; /* the fastest first */
	size_t count;
	bool is_cut;
};

static void summarize_part(struct part *part, const struct cohort *cohort, const double *logs)
{
	size_t count = part->members.count;
	double *values = NEW(double, count);
	double *weights = NEW(double, count);
	struct sample sample = { values, weights, count };
	for (size_t i = 0; i < count; i++) {
		values[i] = cohort->members[part->members.items[i]]->latency_ns;
		weights[i] = cohort->latency.weights[part->members.items[i]];
	}
	part->latency = latency_summarize(sample);
	for (size_t i = 0; i < count; i++)
		values[i] = logs[part->members.items[i]];
	part->logs = sample_moments(sample);
	free(values);
	free(weights);
}

static int compare_medians(const void *left, const void *right)
{
	const struct part *a = left;
	const struct part *b = right;
	int order = COMPARE(a->latency.p50_ns, b->latency.p50_ns);
	return order ? order : COMPARE(a->members.items[0], b->members.items[0]);
}

/* A group without modes may still be far from healthy, as behind a queue. It is then cut at the
 * latency that leaves the least variance. */
static bool cut_wide_spread(const struct cohort *cohort, uint8_t *labels)
{
	const struct thresholds *thresholds = &cohort->table->config->thresholds;
	if (cohort->count < thresholds->min_requests ||
	    cov_lower_bound(cohort->latency, SPREAD_ALPHA) < thresholds->cov ||
	    moments_deviation(cohort->moments) < thresholds->min_impact_ns)
		return false;
	struct split split =
		split_by_key(cohort->latency.values, cohort->latency, 2, CUT_MEMBERS_MIN);
	for (size_t i = 0; i < cohort->count; i++)
		labels[i] = split_bin_of(&split, cohort->latency.values[i]);
	return split.bin_count == 2;
}

/* Unasked, only modes that show in the latency are clusters. */
static struct parts divide(const struct metrics *metrics, bool is_asked)
{
	const struct cohort *cohort = metrics->cohort;
	double *logs = NEW(double, cohort->count);
	for (size_t i = 0; i < cohort->count; i++)
		logs[i] = log((cohort->latency.values[i] + 1) / (cohort->median_ns + 1));
	struct clustering clustering = {
		.dimensions = metrics->dimensions.items,
		.dimension_count = metrics->dimensions.count,
		.count = cohort->count,
		.response = logs,
		.shift_min = is_asked ? 0 : log(SLOW_RATIO),
	};
	uint8_t *labels = NEW(uint8_t, cohort->count);
	struct parts parts = { .count = clustering_label(&clustering, labels) };
	parts.is_cut = parts.count == 1 && !is_asked && cut_wide_spread(cohort, labels);
	parts.count += parts.is_cut;
	for (size_t i = 0; i < cohort->count; i++)
		vec_push(&parts.items[labels[i]].members, i);
	for (size_t i = 0; i < parts.count; i++)
		summarize_part(&parts.items[i], cohort, logs);
	array_sort(parts.items, parts.count, sizeof(*parts.items), compare_medians);
	free(labels);
	free(logs);
	return parts;
}

static bool is_slower(const struct part *part, const struct part *baseline)
{
	double error = sqrt(part->logs.variance / (double)part->members.count +
	                    baseline->logs.variance / (double)baseline->members.count);
	return part->latency.p50_ns > SLOW_RATIO * baseline->latency.p50_ns &&
	       part->logs.mean - baseline->logs.mean >= SLOW_Z_MIN * error;
}

static bool has_slower(const struct parts *parts, size_t baseline)
{
	for (size_t i = baseline + 1; i < parts->count; i++) {
		if (is_slower(&parts->items[i], &parts->items[baseline]))
			return true;
	}
	return false;
}

/* A few quick requests do not make all others slow, unless those are all alike. */
static size_t choose_baseline(const struct parts *parts, double total_weight)
{
	size_t usual = 0;
	double weight = parts->items[0].latency.weight;
	while (weight < BASELINE_QUANTILE * total_weight)
		weight += parts->items[++usual].latency.weight;
	for (size_t baseline = usual + 1; baseline-- > 0;) {
		if (has_slower(parts, baseline))
			return baseline;
	}
	return usual;
}

struct splitter {
	struct metric_names names;
	bool *found; /* per name */
	enum side *sides;
	struct request_clusters *out;
};

static void add_cluster(struct splitter *splitter, const struct symbol *group,
                        const struct cohort *cohort, const struct part *part,
                        const struct part *baseline)
{
	struct arena *arena = &splitter->out->arena;
	struct request_cluster cluster = {
		.group = group,
		.is_baseline = part == baseline,
		.is_slow = is_slower(part, baseline),
		.latency = part->latency,
		.trace_ids = ARENA_NEW(arena, const char *, part->members.count),
		.trace_id_count = part->members.count,
	};
	for (size_t i = 0; i < part->members.count; i++) {
		const struct request *request = cohort->members[part->members.items[i]];
		cluster.trace_ids[i] =
			arena_string(arena, slice_of(trace_text(request->trace).text));
		if (cluster.is_slow)
			splitter->sides[request - cohort->table->requests.items] = SIDE_AFTER;
	}
	vec_push(&splitter->out->all, cluster);
}

static void split_group(struct splitter *splitter, const struct edge_table *table,
                        const struct partition_part *group)
{
	struct cohort cohort = cohort_make(table, &group->members);
	struct metrics metrics = splitter->names.count
	                                 ? metrics_named(&cohort, splitter->names, splitter->found)
	                                 : metrics_default(&cohort);
	struct parts parts = divide(&metrics, splitter->names.count);
	const struct part *baseline = &parts.items[choose_baseline(&parts, cohort.moments.weight)];
	add_cluster(splitter, group->name, &cohort, baseline, baseline);
	struct quartiles *usual =
		parts.count > 1 ? cluster_quartiles(&metrics, &baseline->members) : NULL;
	for (const struct part *part = parts.items; part < parts.items + parts.count; part++) {
		if (part == baseline)
			continue;
		add_cluster(splitter, group->name, &cohort, part, baseline);
		vec_last(&splitter->out->all)->is_cut = parts.is_cut;
		cluster_find_traits(vec_last(&splitter->out->all), &metrics, &part->members, usual,
		                    &splitter->out->arena);
	}
	free(usual);
	for (size_t i = 0; i < parts.count; i++)
		vec_free(&parts.items[i].members);
	metrics_release(&metrics);
	cohort_free(&cohort);
}

static int check_found(const struct splitter *splitter, struct error *err)
{
	for (size_t i = 0; i < splitter->names.count; i++) {
		if (!splitter->found[i])
			return error_set(
				err, -ENOENT,
				"'%s': no request has such a number; name "
				"'duration', a span's numeric attribute, or SERVICE:OPERATION",
				splitter->names.items[i]);
	}
	return 0;
}

int clusters_split(const struct edge_table *table, struct metric_names metrics, enum side *sides,
                   struct request_clusters *out, struct error *err)
{
	*out = (struct request_clusters){ 0 };
	for (size_t i = 0; i < table->requests.count; i++)
		sides[i] = SIDE_BEFORE;
	struct splitter splitter = { metrics, NEW(bool, metrics.count), sides, out };
	struct partition groups = group_by_type(table);
	vec_for_each(group, &groups.parts) {
		if (!group->is_overflow) /* its requests are not alike */
			split_group(&splitter, table, group);
	}
	int rc = check_found(&splitter, err);
	partition_free(&groups);
	free(splitter.found);
	return rc;
}
