/* Some of a table's requests, with their latencies laid out for statistics. */
#pragma once

#include "analysis/edges/edge_table.h"
#include "stats/sample.h"

struct cohort {
	const struct edge_table *table;
	const struct request **members; /* in order of start */
	size_t count;
	/* Accepted time counts at its mean, so that it adds nothing to the variance. */
	struct sample latency;
	size_t *order; /* of the members, from fastest to slowest */
	struct moments moments;
	double median_ns;
};

/* Copies the list, which must not be empty. */
struct cohort cohort_make(const struct edge_table *table, const request_list *members);
struct cohort cohort_of_all(const struct edge_table *table); /* which must not be empty */
void cohort_free(struct cohort *cohort);

/* These are of the latencies as the requests had them, accepted time included. */
void latencies_add(struct sample_list *latencies, const request_list *requests);
struct latency_summary latency_summarize(struct sample latency);
struct latency_summary cohort_summarize(const struct cohort *cohort);
struct group cohort_as_group(const struct cohort *cohort, const struct symbol *name,
                             uint32_t parent);

/* What one site, edge or context contributes to the cohort's critical paths. */
struct contribution {
	uint32_t index;
	double mean_ns, calls;
	double variance_share; /* Cov(its time, latency) / Var(latency); the shares sum to 1 */
};

typedef VEC(struct contribution) contribution_list;

/* The caller frees the lists. */
contribution_list cohort_sites(const struct cohort *cohort);
contribution_list cohort_edges(const struct cohort *cohort);
contribution_list cohort_edges_of_site(const struct cohort *cohort, uint32_t site);

/* One for each of the table's contexts, with all that it calls. The caller frees them. */
struct contribution *cohort_contexts(const struct cohort *cohort);
/* For vec_sort: the largest first. */
int contribution_compare_means(const void *left, const void *right);
int contribution_compare_shares(const void *left, const void *right);
