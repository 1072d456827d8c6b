/* One stratum's requests as rows, and sets of rows as bits. */
#pragma once

#include "analysis/compare/sides.h"
#include "stats/exact.h"

/* Every set of one stratum has its `words`, and lives in its arena. */
struct rows {
	const struct edge_table *table;
	const struct request **requests; /* of both sides, in order of start */
	size_t count, words;
	uint64_t *all, *sides[SIDE_COUNT];
	double *latencies_ns;
	size_t span_count;
	bool is_sampled;
	struct arena arena;
};

struct rows rows_of_stratum(const struct edge_table *table, const struct stratum *stratum);
void rows_free(struct rows *rows);

uint64_t *rows_new_set(struct rows *rows);
/* `out` may be one of the others. Returns it. */
uint64_t *rows_intersect(const struct rows *rows, uint64_t *out, const uint64_t *a,
                         const uint64_t *b);

static inline void set_add(uint64_t *set, size_t row)
{
	set[row / 64] |= UINT64_C(1) << row % 64;
}

static inline bool set_has(const uint64_t *set, size_t row)
{
	return set[row / 64] >> row % 64 & 1;
}

/* How often something holds outside a set of rows, and inside it. By side, these are before and
 * after. */
struct contrast {
	struct proportion outside, inside;
};

/* Counts only the rows of `scope`. */
struct contrast rows_contrast(const struct rows *rows, const uint64_t *holds, const uint64_t *set,
                              const uint64_t *scope);
struct contrast rows_by_side(const struct rows *rows, const uint64_t *holds, const uint64_t *scope);

/* The correlation of the two, from -1 to 1: positive if it holds more often inside. */
double contrast_correlation(struct contrast contrast);
/* Ranks contrasts whose p-values are too small to compare: the G statistic. */
double contrast_strength(struct contrast contrast);
double contrast_p_value(struct contrast contrast);
