#include "analysis/variance/suspects.h"

#include <math.h>

#define TAIL_FRACTION 0.05

/* One site's time in one request. Side branches come one after another in its pieces. */
struct tally {
	double critical_ns, longest_branch_ns, branch_ns;
	uint32_t branch;
	bool on_path;
};

static void tally_piece(struct tally *tally, const struct piece *piece)
{
	if (!piece->segment.branch) {
		tally->critical_ns += piece->time_ns;
		tally->on_path = true;
		return;
	}
	if (tally->branch != piece->segment.branch)
		tally->branch_ns = 0;
	tally->branch = piece->segment.branch;
	tally->branch_ns += piece->time_ns;
	tally->longest_branch_ns = fmax(tally->longest_branch_ns, tally->branch_ns);
}

static void time_member(struct suspects *suspects, const struct map *positions,
                        const struct cohort *cohort, size_t member)
{
	struct tally tallies[SUSPECTS_MAX] = { 0 };
	request_for_each_piece(piece, cohort->members[member]) {
		uint32_t position = map_get(positions, piece_site(cohort->table, piece), 0);
		if (position != MAP_MISSING)
			tally_piece(&tallies[position], piece);
	}
	for (size_t i = 0; i < suspects->count; i++) {
		struct tally tally = tallies[i];
		suspects->items[i].critical_ns[member] = tally.critical_ns;
		suspects->items[i].taken_ns[member] =
			tally.on_path ? tally.critical_ns : tally.longest_branch_ns;
	}
}

/* The means of `values` in the slowest requests and in the rest. */
static void split_means(const struct cohort *cohort, const double *values, double *out_tail,
                        double *out_rest)
{
	double sums[2] = { 0 };
	double weights[2] = { 0 };
	for (size_t rank = cohort->count; rank-- > 0;) {
		size_t member = cohort->order[rank];
		size_t side = weights[0] >= TAIL_FRACTION * cohort->moments.weight;
		sums[side] += cohort->latency.weights[member] * values[member];
		weights[side] += cohort->latency.weights[member];
	}
	*out_tail = weights[0] > 0 ? sums[0] / weights[0] : 0;
	*out_rest = weights[1] > 0 ? sums[1] / weights[1] : 0;
}

void suspect_score(struct suspect *suspect, const struct cohort *cohort)
{
	suspect->taken = sample_moments(sample_with(cohort->latency, suspect->taken_ns));
	split_means(cohort, suspect->critical_ns, &suspect->tail_ns, &suspect->usual_ns);
	if (cohort->moments.variance <= 0)
		return;

	double taken_share =
		sample_covariance(cohort->latency, suspect->taken_ns) / cohort->moments.variance;
	suspect->share = fmin(suspect->site.variance_share, taken_share);

	double tail_ns = 0;
	double rest_ns = 0;
	split_means(cohort, cohort->latency.values, &tail_ns, &rest_ns);
	suspect->tail_share = (suspect->tail_ns - suspect->usual_ns) / fmax(tail_ns - rest_ns, 1);
}

static int compare_suspects(const void *left, const void *right)
{
	const struct suspect *a = left;
	const struct suspect *b = right;
	int order = COMPARE(b->share, a->share);
	return order ? order : COMPARE(a->site.index, b->site.index);
}

struct suspects suspects_measure(const struct cohort *cohort, const contribution_list *sites,
                                 size_t limit)
{
	struct suspects suspects = { .count = MIN(sites->count, MIN(limit, SUSPECTS_MAX)) };
	struct map positions = { 0 };
	for (size_t i = 0; i < suspects.count; i++) {
		suspects.items[i] = (struct suspect){
			.site = sites->items[i],
			.place = edge_table_place(cohort->table, sites->items[i].index),
			.critical_ns = NEW(double, cohort->count),
			.taken_ns = NEW(double, cohort->count),
		};
		map_set(&positions, sites->items[i].index, 0, i);
	}
	for (size_t member = 0; member < cohort->count; member++)
		time_member(&suspects, &positions, cohort, member);
	map_free(&positions);

	for (size_t i = 0; i < suspects.count; i++)
		suspect_score(&suspects.items[i], cohort);
	array_sort(suspects.items, suspects.count, sizeof(*suspects.items), compare_suspects);
	return suspects;
}

void suspect_free(struct suspect *suspect)
{
	free(suspect->critical_ns);
	free(suspect->taken_ns);
}

void suspects_free(struct suspects *suspects)
{
	for (size_t i = 0; i < suspects->count; i++)
		suspect_free(&suspects->items[i]);
}
