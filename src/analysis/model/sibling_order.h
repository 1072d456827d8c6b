/* Settles critical paths that timing leaves in doubt, with a model learned from a small sample.
 *
 * Where two branches run as siblings, a span of one may end just before a span of the other begins.
 * It is passed over only if the model shows that the later span often starts without it, and a
 * sibling that it does wait for ended in time to be the cause. */
#pragma once

#include "analysis/model/model.h"
#include "analysis/model/span_source.h"
#include "trace/critical_path.h"

/* A zeroed one is ready. It must stay in place, and borrows the traces. */
struct sibling_order {
	struct span_source spans;
	struct causal_model model;
	struct path_oracle oracle;
};

/* NULL if timing leaves too little in doubt to learn from. */
const struct path_oracle *sibling_order_learn(struct sibling_order *order,
                                              const struct trace *traces, size_t count);
void sibling_order_free(struct sibling_order *order);
