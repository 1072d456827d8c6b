#include "analysis/patterns/rows.h"

#include <math.h>

#include "stats/thinning.h"

#define ROWS_PER_SIDE_MAX 8192

struct row {
	const struct request *request;
	enum side side;
};

typedef VEC(struct row) row_list;

static void pick_rows(row_list *picked, const request_list *members, enum side side)
{
	size_t runs = MIN(members->count, ROWS_PER_SIDE_MAX);
	for (size_t run = 0; run < runs; run++) {
		size_t member = thinning_pick(members->count, runs, run, side).index;
		vec_push(picked, (struct row){ members->items[member], side });
	}
}

static int compare_starts(const void *left, const void *right)
{
	const struct request *a = ((const struct row *)left)->request;
	const struct request *b = ((const struct row *)right)->request;
	int order = COMPARE(a->trace->spans[0].start_ns, b->trace->spans[0].start_ns);
	return order ? order : COMPARE(a, b);
}

struct rows rows_of_stratum(const struct edge_table *table, const struct stratum *stratum)
{
	const request_list *members = stratum->members;
	row_list picked = { 0 };
	pick_rows(&picked, &members[SIDE_BEFORE], SIDE_BEFORE);
	pick_rows(&picked, &members[SIDE_AFTER], SIDE_AFTER);
	vec_sort(&picked, compare_starts);

	struct rows rows = {
		.table = table,
		.words = (picked.count + 63) / 64,
		.is_sampled = picked.count < members[SIDE_BEFORE].count + members[SIDE_AFTER].count,
	};
	rows.requests = ARENA_NEW(&rows.arena, const struct request *, picked.count);
	rows.latencies_ns = ARENA_NEW(&rows.arena, double, picked.count);
	rows.all = rows_new_set(&rows);
	rows.sides[SIDE_BEFORE] = rows_new_set(&rows);
	rows.sides[SIDE_AFTER] = rows_new_set(&rows);
	vec_for_each(row, &picked) {
		set_add(rows.all, rows.count);
		set_add(rows.sides[row->side], rows.count);
		rows.span_count += row->request->trace->span_count;
		rows.latencies_ns[rows.count] = row->request->latency_ns;
		rows.requests[rows.count++] = row->request;
	}
	vec_free(&picked);
	return rows;
}

void rows_free(struct rows *rows)
{
	arena_free(&rows->arena);
}

uint64_t *rows_new_set(struct rows *rows)
{
	return ARENA_NEW(&rows->arena, uint64_t, rows->words);
}

uint64_t *rows_intersect(const struct rows *rows, uint64_t *out, const uint64_t *a,
                         const uint64_t *b)
{
	for (size_t i = 0; i < rows->words; i++)
		out[i] = a[i] & b[i];
	return out;
}

struct contrast rows_contrast(const struct rows *rows, const uint64_t *holds, const uint64_t *set,
                              const uint64_t *scope)
{
	struct contrast contrast = { 0 };
	for (size_t i = 0; i < rows->words; i++) {
		uint64_t inside = scope[i] & set[i];
		uint64_t outside = scope[i] & ~set[i];
		contrast.inside.total += __builtin_popcountll(inside);
		contrast.inside.hits += __builtin_popcountll(inside & holds[i]);
		contrast.outside.total += __builtin_popcountll(outside);
		contrast.outside.hits += __builtin_popcountll(outside & holds[i]);
	}
	return contrast;
}

struct contrast rows_by_side(const struct rows *rows, const uint64_t *holds, const uint64_t *scope)
{
	return rows_contrast(rows, holds, rows->sides[SIDE_AFTER], scope);
}

double contrast_correlation(struct contrast contrast)
{
	double inside = (double)contrast.inside.total;
	double outside = (double)contrast.outside.total;
	double hits = (double)(contrast.inside.hits + contrast.outside.hits);
	double margins = inside * outside * hits * (inside + outside - hits);
	double excess =
		(double)contrast.inside.hits * outside - (double)contrast.outside.hits * inside;
	return margins > 0 ? excess / sqrt(margins) : 0;
}

static double n_log_n(size_t n)
{
	return n ? (double)n * log((double)n) : 0;
}

static double log_likelihood(struct proportion rate)
{
	return n_log_n(rate.hits) + n_log_n(rate.total - rate.hits) - n_log_n(rate.total);
}

double contrast_strength(struct contrast contrast)
{
	struct proportion both = { contrast.outside.hits + contrast.inside.hits,
		                   contrast.outside.total + contrast.inside.total };
	return 2 * (log_likelihood(contrast.outside) + log_likelihood(contrast.inside) -
	            log_likelihood(both));
}

double contrast_p_value(struct contrast contrast)
{
	return fisher_p_value(contrast.outside, contrast.inside);
}
