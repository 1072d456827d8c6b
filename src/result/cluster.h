/* The kinds of request that clustering found within each group. It owes nothing to the traces. */
#pragma once

#include "base/arena.h"
#include "base/vec.h"
#include "result/group.h"

#define CLUSTER_TRAITS_MAX 4

/* A metric that sets a cluster apart from its group's baseline. */
struct cluster_trait {
	const char *metric; /* "duration", an attribute, or a place in words */
	struct place place; /* NULL names unless it is the time at one */
	bool is_time;       /* if so, the values are in nanoseconds */
	double median, baseline_median;
};

struct request_cluster {
	const struct symbol *group;
	bool is_baseline; /* the one per group that the others are held against */
	bool is_slow;
	bool is_cut; /* from the baseline by its latency alone, with no valley between them */
	struct latency_summary latency;
	struct cluster_trait traits[CLUSTER_TRAITS_MAX]; /* the most telling first */
	size_t trait_count;
	const char **trace_ids;
	size_t trace_id_count; /* as many as `latency` counts, unless they were abridged */
};

/* A zeroed one is empty and ready. */
struct request_clusters {
	/* Group by group, the largest first; within one, the baseline and then by latency. */
	VEC(struct request_cluster) all;
	struct arena arena;
};

void request_clusters_free(struct request_clusters *clusters);
