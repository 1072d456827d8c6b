/* Calls that are new, missing, repeated or serialised, and their opposites. */
#pragma once

#include "analysis/compare/slowdown.h"

/* An operation whose calls changed. Spans come and go with the instrumentation too, and then time
 * only moves between it and them. So what counts is whether it is slower with all that it calls. */
struct changed_caller {
	uint32_t operation;
	visit_list visits;
	struct slowdown slowdowns[SIDE_COUNT];
	double share;                 /* of the later side's requests, those that run it */
	double net_ns;                /* of all its changes */
	bool lacks_calls[SIDE_COUNT]; /* some that the other side makes */
};

struct changed_call {
	struct structure_change change;
	double usual_ns;  /* the calls' time on the critical path before */
	uint32_t caller;  /* an index into the callers */
	uint32_t context; /* of one such call */
};

struct structure {
	VEC(struct changed_caller) callers;
	VEC(struct changed_call) calls; /* the most time first, either way */
};

struct structure structure_compare(const struct study *study);
void structure_free(struct structure *structure);

/* NULL if the operation's calls are the same. */
const struct changed_caller *structure_caller(const struct structure *structure,
                                              uint32_t operation);
