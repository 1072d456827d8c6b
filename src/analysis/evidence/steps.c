/* The places that hold most of a group's time or variance, in the order of the critical path. */
#include <math.h>

#include "analysis/evidence/parts.h"

#define WEIGHT_MIN 0.002  /* of the time or the variance; less is not worth a line */
#define DOMINANT_PART 0.6 /* of a place's time, for one stretch to stand for it */

struct ranked_site {
	struct contribution site;
	double weight;
};

static int compare_weights(const void *left, const void *right)
{
	const struct ranked_site *a = left;
	const struct ranked_site *b = right;
	return COMPARE(b->weight, a->weight) ?: COMPARE(a->site.index, b->site.index);
}

static int compare_positions(const void *left, const void *right)
{
	return COMPARE(((const struct evidence_step *)left)->position,
	               ((const struct evidence_step *)right)->position);
}

/* Fills `steps` with the index of each (site, 0) that has a step. */
static void choose_steps(struct evidence *evidence, const struct cohort *cohort, struct focus focus,
                         struct map *steps)
{
	contribution_list sites = cohort_sites(cohort);
	VEC(struct ranked_site) ranked = { 0 };
	vec_for_each(site, &sites) {
		double weight = fmax(site->mean_ns / fmax(cohort->moments.mean, 1),
		                     fabs(site->variance_share));
		if (site->index == focus.site)
			weight = INFINITY;
		if (weight >= WEIGHT_MIN)
			vec_push(&ranked, (struct ranked_site){ *site, weight });
	}
	vec_sort(&ranked, compare_weights);
	for (size_t i = 0; i < MIN(ranked.count, EVIDENCE_STEPS_MAX); i++) {
		struct contribution site = ranked.items[i].site;
		struct place place = edge_table_place(cohort->table, site.index);
		struct evidence_step step = {
			.time = { place, site.mean_ns, site.calls, site.variance_share },
			.is_finding = focus_blames(focus, place),
		};
		map_set(steps, site.index, 0, i);
		vec_push(&evidence->steps, step);
	}
	vec_free(&ranked);
	vec_free(&sites);
}

/* A place that has most of its time in one stretch is put in order by that alone. */
struct placing {
	bool has_chief_edge;
	uint32_t chief_edge;
	double total_ns; /* by which the step's position is divided in the end */
};

static void find_chief_edges(struct evidence *evidence, const struct cohort *cohort,
                             const struct map *steps, struct placing *placings)
{
	contribution_list edges = cohort_edges(cohort);
	vec_for_each(each, &edges) {
		struct edge edge = cohort->table->edges.items[each->index];
		uint32_t index = map_get(steps, edge.site, 0);
		if (index >= evidence->steps.count)
			continue;
		struct evidence_step *step = &evidence->steps.items[index];
		if (step->time.place.callee.name ||
		    each->mean_ns < DOMINANT_PART * step->time.mean_ns)
			continue;
		placings[index] = (struct placing){ true, each->index, 0 };
		step->after = edge_table_frame(cohort->table, edge.after);
		step->before = edge_table_frame(cohort->table, edge.before);
	}
	vec_free(&edges);
}

static void time_request(struct evidence *evidence, const struct edge_table *table,
                         const struct request *request, const struct map *steps,
                         struct placing *placings)
{
	size_t bin = evidence_bin_of(evidence, request->latency_ns);
	double weight = request->trace->weight / evidence->bins[bin].examined_weight;
	uint32_t count = request->critical_count;
	for (uint32_t i = 0; i < count; i++) {
		const struct piece *piece = &request->pieces[i];
		uint32_t index = map_get(steps, piece_site(table, piece), 0);
		if (index >= evidence->steps.count)
			continue;
		struct evidence_step *step = &evidence->steps.items[index];
		step->means_by_bin_ns[bin] += weight * piece->time_ns;
		if (placings[index].has_chief_edge && placings[index].chief_edge != piece->edge)
			continue;
		step->position += piece->time_ns * i / count;
		placings[index].total_ns += piece->time_ns;
	}
}

void evidence_add_steps(struct evidence *evidence, const struct cohort *diagnosed,
                        const struct cohort *examined, struct focus focus)
{
	struct map steps = { 0 };
	choose_steps(evidence, diagnosed, focus, &steps);
	struct placing placings[EVIDENCE_STEPS_MAX] = { 0 };
	find_chief_edges(evidence, diagnosed, &steps, placings);
	for (size_t i = 0; i < examined->count; i++)
		time_request(evidence, examined->table, examined->members[i], &steps, placings);
	for (size_t i = 0; i < evidence->steps.count; i++)
		evidence->steps.items[i].position /= fmax(placings[i].total_ns, 1);
	vec_sort(&evidence->steps, compare_positions);
	map_free(&steps);
}
