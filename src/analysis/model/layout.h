/* One request in the model's terms: its activities as the members of families. A zeroed layout is
 * ready, and can be reused from request to request, with one model. */
#pragma once

#include "analysis/model/model.h"

struct layout {
	struct execution execution;
	VEC(struct member) members;
	VEC(struct family) families; /* a parent's own family comes before that of its children */
	int64_t start_ns, end_ns;
	bool is_corrupt; /* an activity ends before it starts, and is no member */

	VEC(uint32_t) positions;              /* scratch, per activity */
	VEC(struct group_notes) group_notes;  /* and per group */
	VEC(struct known_group) known_groups; /* per kind: the latest answer of the model */
};

/* Both work on the `execution` that the caller has filled. */
void layout_make(struct layout *layout, const struct causal_model *model);
/* Also gives the model the scopes, groups and nodes that it lacks, within its bounds. */
void layout_make_growing(struct layout *layout, struct causal_model *model);

void layout_free(struct layout *layout);
