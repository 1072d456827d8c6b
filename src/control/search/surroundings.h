/* The points around a finding, in the search space of its request type. */
#pragma once

#include "control/search/context_tree.h"
#include "result/finding.h"

/* A point whose time is counted as the place's own, since it is off. Children are at level 1. */
struct hidden_point {
	uint32_t point, level;
};

typedef VEC(struct hidden_point) hidden_list;

struct surroundings {
	hidden_list hidden;           /* beneath the finding's place, by level */
	hidden_list companion_hidden; /* beneath the places that covary with it */
	point_set shown;              /* what it takes to see the finding as it is now */
	point_set bounds;             /* the visible calls that bound the place's own time */
	point_set explaining;         /* its callers, its variables and theirs */
};

struct surroundings surroundings_of(const struct finding *finding, const struct context_tree *tree,
                                    struct points *points, const point_set *view);
void surroundings_free(struct surroundings *surroundings);
