/* Chooses the requests to look at. With a service or an operation, each outermost span that matches
 * is the root of a request of its own. */
#pragma once

#include "base/vec.h"
#include "base/warnings.h"
#include "trace/condition.h"
#include "trace/naming.h"

struct selector {
	const char *service, *operation; /* names or shell patterns; NULL for any */
	const char *group;               /* a request type, as reports name it; NULL for any */
	VEC(struct condition) conditions;
	int64_t since_ns, until_ns; /* on the root's start; 0 for no bound */
	double sample_rate;         /* in place of what the traces say; 0 to believe them */
};

/* It borrows from the traces that it was made of. A zeroed one is ready. */
struct selection {
	VEC(struct trace) requests; /* in order of start */
	size_t without_root, outside_time, failing_condition,
		outside_group; /* those left out, by reason */
	struct arena arena;
};

void selection_make(struct selection *selection, const struct selector *selector,
                    const struct trace *traces, size_t count);
/* Leaves the requests as if spans with any of these flags had not been recorded. */
void selection_hide_spans(struct selection *selection, unsigned flags);
void selection_warn(const struct selection *selection, struct warnings *warnings);
void selection_free(struct selection *selection);
