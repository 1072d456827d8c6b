#include "analysis/variables/concurrency.h"

#include <math.h>

#include "stats/sample.h"

#define STEPS_MIN 10
#define CORRELATION_MIN 0.1
#define FULLER_Z_MIN 3.1 /* one chance in a thousand */
#define LATER_Z_MIN 1.6
#define BOTH_Z_MIN 7 /* the edges of slow spells lean a little the same way */

struct visit {
	const struct piece *piece;
	uint64_t pool; /* visits can only queue behind others of their pool */
	int64_t start_ns, end_ns;
	uint32_t others;
};

typedef VEC(struct visit) visit_list;

static struct visit make_visit(const struct request *request, const struct piece *piece,
                               bool per_process)
{
	const struct span *spans = request->trace->spans;
	uint32_t callee = trace_callee(request->trace, piece->segment.span);
	struct visit visit = { .piece = piece, .start_ns = piece->segment.start_ns };
	if (per_process)
		visit.pool =
			spans[callee == SPAN_NONE ? piece->segment.span : callee].resource->hash;
	/* Within one process its own clock is exact, where a corrected one is an estimate. */
	if (per_process && callee == SPAN_NONE)
		visit.start_ns -= spans[piece->segment.span].shift_ns;
	visit.end_ns = visit.start_ns + MAX(piece->segment.duration_ns, 1);
	return visit;
}

static visit_list list_visits(const struct edge_table *table, struct edge wanted, bool per_process)
{
	visit_list visits = { 0 };
	vec_for_each(request, &table->requests) {
		request_for_each_piece(piece, request) {
			struct edge edge = table->edges.items[piece->edge];
			if (edge.site == wanted.site && edge.after == wanted.after &&
			    edge.before == wanted.before)
				vec_push(&visits, make_visit(request, piece, per_process));
		}
	}
	return visits;
}

static int compare_ends(const void *left, const void *right)
{
	const struct visit *a = left;
	const struct visit *b = right;
	return a->pool != b->pool ? COMPARE(a->pool, b->pool) : COMPARE(a->end_ns, b->end_ns);
}

/* Arrivals at one tick of a coarse clock are not put in order of their ends, as that would make
 * any burst look like a queue. */
static int compare_starts(const void *left, const void *right)
{
	const struct visit *a = left;
	const struct visit *b = right;
	if (a->pool != b->pool)
		return COMPARE(a->pool, b->pool);
	return COMPARE(a->start_ns, b->start_ns);
}

/* Leaves the visits in order of pool and start. */
static void count_others(visit_list *visits)
{
	struct visit *by_end = memory_duplicate(visits->items, visits->count, sizeof(*by_end));
	array_sort(by_end, visits->count, sizeof(*by_end), compare_ends);
	vec_sort(visits, compare_starts);

	size_t gone = 0;
	for (size_t arrived = 0; arrived < visits->count; arrived++) {
		struct visit *visit = &visits->items[arrived];
		while (by_end[gone].pool != visit->pool || by_end[gone].end_ns <= visit->start_ns)
			gone++;
		visit->others = arrived - gone;
	}
	free(by_end);
}

static double rank_correlation(struct sample a, const double *b)
{
	double *ranks_a = sample_ranks(a);
	double *ranks_b = sample_ranks(sample_with(a, b));
	double correlation = sample_correlation(sample_with(a, ranks_a), ranks_b);
	free(ranks_a);
	free(ranks_b);
	return correlation;
}

/* One that comes long after the edge has emptied may just have missed a slow spell. */
static bool are_neighbours(const struct visit *previous, const struct visit *visit)
{
	int64_t idle_ns = visit->start_ns - previous->end_ns;
	return visit->others || (previous->others && idle_ns < visit->end_ns - visit->start_ns);
}

/* How clearly the visits form a queue, as a rank correlation; 0 if they do not. */
static double queue_evidence(const visit_list *visits)
{
	double *longer = NEW(double, visits->count);
	double *fuller = NEW(double, visits->count);
	double *later = NEW(double, visits->count);
	double *weights = NEW(double, visits->count);
	size_t steps = 0;
	for (size_t i = 1; i < visits->count; i++) {
		const struct visit *previous = &visits->items[i - 1];
		const struct visit *visit = &visits->items[i];
		if (visit->pool != previous->pool || !are_neighbours(previous, visit))
			continue;
		longer[steps] = visit->piece->time_ns - previous->piece->time_ns;
		fuller[steps] = (double)visit->others - previous->others;
		later[steps] = (double)(visit->start_ns - previous->start_ns);
		weights[steps++] = 1;
	}

	struct sample stays = { longer, weights, steps };
	double with_fuller = rank_correlation(stays, fuller);
	double with_later = rank_correlation(stays, later);
	double z_scale = sqrt((double)steps);
	bool queues = steps >= STEPS_MIN && with_fuller >= CORRELATION_MIN &&
	              with_fuller * z_scale >= FULLER_Z_MIN &&
	              -with_later * z_scale >= LATER_Z_MIN &&
	              (with_fuller - with_later) * z_scale >= BOTH_Z_MIN;
	free(longer);
	free(fuller);
	free(later);
	free(weights);
	return queues ? with_fuller : 0;
}

bool concurrency_in_queue(const struct edge_table *table, struct edge edge, struct map *others)
{
	visit_list separate = list_visits(table, edge, true);
	visit_list together = list_visits(table, edge, false);
	count_others(&separate);
	count_others(&together);
	double separate_evidence = queue_evidence(&separate);
	double together_evidence = queue_evidence(&together);

	bool queues = separate_evidence > 0 || together_evidence > 0;
	const visit_list *best = separate_evidence >= together_evidence ? &separate : &together;
	for (size_t i = 0; queues && i < best->count; i++)
		map_set(others, (uintptr_t)best->items[i].piece, 0, best->items[i].others);
	vec_free(&separate);
	vec_free(&together);
	return queues;
}
