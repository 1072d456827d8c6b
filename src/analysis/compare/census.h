/* Who calls whom in each request, how often, and whether side by side. A client span and the server
 * span that answers it are one call. */
#pragma once

#include "analysis/compare/series.h"

/* One request's runs of an operation that may make calls. */
struct run_tally {
	uint32_t request, runs, path_runs;
	double all_ns, path_ns; /* with all that they call */
};

/* One request's calls from one operation to another. */
struct call_tally {
	uint32_t run; /* an index into the caller's tallies */
	uint32_t calls, overlapping;
	double path_ns;
	double hidden_ns; /* what they spent beside an earlier call */
};

struct call_kind {
	uint32_t caller, operation, callee; /* operations; the last may be INDEX_NONE */
	uint32_t contexts[SIDE_COUNT];      /* of one such call on each side that has any */
	VEC(struct call_tally) tallies;
};

typedef VEC(struct run_tally) run_list;

struct census {
	run_list *runs; /* per operation */
	size_t operation_count;
	VEC(struct call_kind) kinds;
};

struct census census_take(const struct study *study);
void census_free(struct census *census);
