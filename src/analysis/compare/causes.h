/* From slower sites and changed calls to the few causes behind them. */
#pragma once

#include "analysis/compare/sites.h"
#include "analysis/compare/structure.h"

/* Something that is surely slower, by however little. */
struct symptom {
	struct place place;
	struct frame blamed;
	uint32_t site;    /* INDEX_NONE for a change of structure */
	uint32_t context; /* INDEX_NONE to take the site's chief one */
	const visit_list *visits;
	struct slowdown slowdown;
	struct structure_change structure;
	double service_score; /* of all symptoms that are blamed on its service */
};

struct slow_cause {
	enum regression_extent extent;
	VEC(struct symptom) symptoms; /* the largest first; it leads */
	double impact_ns;             /* of them all, on the requests that have the leader */
	double stake_ns;
};

typedef VEC(struct slow_cause) cause_list;

/* Those that make one side slower by enough to matter: first the service that looks worst in all,
 * since a sick one is slow in many places, and within it the largest. They borrow the visits. */
cause_list causes_find(const struct study *study, const struct site_change *sites,
                       const struct structure *structure, enum side slower);
void causes_free(cause_list *causes);

/* Whether the visit is of the slower side's requests of which the symptom's size is. */
bool symptom_covers(const struct study *study, const struct symptom *symptom,
                    const struct visit *visit, enum side slower);
