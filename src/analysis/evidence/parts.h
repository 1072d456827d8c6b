/* The steps by which evidence is gathered, in their order. */
#pragma once

#include "analysis/edges/cohort.h"
#include "result/evidence.h"

/* The site that the evidence is about. */
struct focus {
	uint32_t site; /* INDEX_NONE if all the time is accepted */
	bool is_finding;
	enum finding_kind kind;
	uint32_t finding_id;
};

/* focus.c: the finding's largest site, if the cohort has one; else the one that varies most. */
struct focus focus_find(const struct cohort *cohort, uint32_t id);
/* A finding on a link is of all the links of its service. */
bool focus_blames(struct focus focus, struct place place);

/* distribution.c */
void evidence_add_distribution(struct evidence *evidence, const struct cohort *whole);
/* Fills `sampled` with the index in the sample of each (request's address, 0). */
void evidence_add_sample(struct evidence *evidence, const struct cohort *examined, size_t size,
                         struct map *sampled);

/* common_view.c: where a point is off, its time shows as its caller's. So requests that were
 * recorded with different points on cannot be compared as they are. */
bool cohort_has_switched_points(const struct cohort *cohort);

/* The requests that recorded the focus, with only the calls that nearly all of them did. It must
 * stay in place. */
struct common_view {
	struct arena arena;
	struct edge_table table;
	struct cohort cohort;
	bool is_folded; /* some call on a critical path was hidden */
};

void common_view_init(struct common_view *view, const struct cohort *whole, struct focus focus);
void common_view_free(struct common_view *view);

/* steps.c */
void evidence_add_steps(struct evidence *evidence, const struct cohort *diagnosed,
                        const struct cohort *examined, struct focus focus);

/* variables.c */
void evidence_add_variables(struct evidence *evidence, const struct cohort *diagnosed,
                            struct focus focus, const struct map *sampled);
