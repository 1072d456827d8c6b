/* The inside of a table, for the files that fill it and make rows of it. */
#pragma once

#include "base/map.h"
#include "query/table.h"

struct table_group {
	uint64_t tuples;
	const struct datum *keys; /* NULL for TABLE_OVERFLOW */
	struct partial *partials; /* one for each aggregate */
};

/* How often a quantile's operand had one value in one group. */
struct table_sample {
	uint32_t group, aggregate;
	struct datum value;
	uint64_t times;
};

struct table_loss {
	const struct symbol *cause;
	uint64_t times;
};

struct table {
	const struct plan *plan;
	uint32_t groups_max;
	bool has_exact_quantiles;
	bool has_rounded; /* though they were to be exact */

	VEC(struct table_group) groups;
	VEC(struct table_sample) samples;
	VEC(struct table_loss) losses;
	uint64_t surplus_tuples; /* that came when there were too many groups */
	struct map by_keys, by_value;
	struct arena arena;
};

#define TABLE_SAMPLES_MAX 4000000 /* beyond so many different values, they go into buckets */
