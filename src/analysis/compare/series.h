/* One thing that was measured in many requests, laid out for comparing like with like. */
#pragma once

#include "analysis/compare/study.h"
#include "stats/two_sample.h"

/* One request's passage through a place. */
struct visit {
	uint32_t request; /* an index into the table */
	uint32_t calls;   /* on the critical path */
	double call_ns;   /* their mean; or if there are none, that of the others */
	double level;     /* what is tested */
};

typedef VEC(struct visit) visit_list; /* in the table's order */

/* The visit of a request that spent `path_ns` in `path_calls` of its calls, and `all_ns` in all.
 * Which calls are on the path depends on other branches, so the test is of them all. */
struct visit visit_of_times(const struct study *study, uint32_t request, uint32_t path_calls,
                            double path_ns, uint32_t all_calls, double all_ns);

struct series_stratum {
	uint32_t index; /* among the sides' strata */
	size_t counts[SIDE_COUNT];
	double weights[SIDE_COUNT];
};

/* The visits in those strata where both sides have some. It borrows them. */
struct series {
	const struct study *study;
	VEC(const struct visit *) visits;
	VEC(struct observation) observations; /* of each; the sample is its side */
	VEC(struct series_stratum) strata;
	size_t counts[SIDE_COUNT];
	double weights[SIDE_COUNT];
};

/* `only_stratum` may be INDEX_NONE, for all. */
struct series series_make(const struct study *study, const visit_list *visits,
                          uint32_t only_stratum);
void series_free(struct series *series);

void series_test(const struct series *series, struct side_evidence out[SIDE_COUNT]);
/* Of all tests together. A leap among a few counts only if other evidence vouches for it. */
double series_p_value(const struct series *series, struct side_evidence evidence, bool is_vouched);

/* The weight of a visit, if its side had the strata in the proportions of `mix`. Those of a side
 * sum to 1. */
double series_weight(const struct series *series, size_t index, enum side mix);

static inline const struct request *series_request(const struct series *series, size_t index)
{
	return &series->study->table->requests.items[series->visits.items[index]->request];
}
