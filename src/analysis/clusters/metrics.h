/* The numbers by which one group's requests are clustered. */
#pragma once

#include "analysis/clusters/clusters.h"
#include "stats/clustering.h"

/* What one dimension measures. */
struct metric_label {
	const char *name;   /* NULL for a place */
	struct place place; /* NULL names for all else */
	bool is_time;
};

struct metrics {
	const struct cohort *cohort;
	VEC(struct dimension) dimensions; /* a value per member */
	VEC(struct metric_label) labels;
};

/* The latency, the time at each of the sites that have the most, and the kernel's metrics. */
struct metrics metrics_default(const struct cohort *cohort);
/* Leaves out those that no member has, and sets `found` for each of the others. */
struct metrics metrics_named(const struct cohort *cohort, struct metric_names names, bool *found);
void metrics_release(struct metrics *metrics);
