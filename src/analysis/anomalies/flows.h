/* Flows as sparse vectors over call paths. A table borrows its traces; one with only `config` set
 * is empty and ready. */
#pragma once

#include "config/config.h"
#include "result/group.h"
#include "trace/naming.h"

#define PATH_NONE UINT32_MAX

/* A chain of calls from a root. Its index is greater than its caller's. */
struct call_path {
	struct frame frame;
	uint32_t caller; /* or PATH_NONE */
	uint32_t depth;
	bool is_ignored;
};

/* What one flow did on one call path. */
struct visit {
	uint32_t path;
	uint32_t span; /* the first */
	float share;   /* of the flow's own times, summed */
	bool is_unfinished;
};

struct flow {
	const struct trace *trace;
	const struct symbol *type;
	const struct visit *visits; /* in order of path */
	uint32_t visit_count;
	uint64_t coverage_hash;
	double total_ns; /* of own times: more than the latency where work overlaps */
	int64_t last_seen_ns;
	bool is_good;
};

struct flow_table {
	const struct config *config;
	VEC(struct flow) flows;
	VEC(struct call_path) paths;
	struct map path_index;
	struct naming naming;
	struct arena arena;
};

void flow_table_add(struct flow_table *table, const struct trace *traces, size_t count,
                    bool are_good);
void flow_table_free(struct flow_table *table);

const struct visit *flow_visit(const struct flow *flow, uint32_t path); /* or NULL */
double flow_own_ns(const struct flow *flow, uint32_t path);
/* An unfinished span lasts until the flow was last seen. */
double flow_span_ns(const struct flow *flow, uint32_t span);
