/* The variables that might explain the time at an edge: attributes of its span, of that span's
 * ancestors and of the child that it follows; their hosts and processes; how often each was called;
 * and how many other requests were inside the edge. */
#pragma once

#include "analysis/edges/cohort.h"
#include "result/finding.h"

/* One member's value. Members in which the variable's owner did not run have no reading. */
struct reading {
	const struct attribute *value; /* NULL if the owner ran without it */
	int64_t owner_ns;              /* how long the owner took */
	uint32_t member;
};

struct candidate {
	const struct symbol *name;
	enum variable_source source;
	struct frame owner;
	VEC(struct reading) readings; /* in the members' order */
};

struct candidates {
	VEC(struct candidate) all;
	struct arena arena; /* values that are worked out, not recorded */
};

struct candidates candidates_collect(const struct cohort *cohort, uint32_t edge);
void candidates_free(struct candidates *candidates);
