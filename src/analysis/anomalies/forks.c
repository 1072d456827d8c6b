#include "analysis/anomalies/forks.h"

#include <math.h>

#define RARE_ONE_IN 10
#define COINCIDENCE_MAX 1e-5

struct flow_pair {
	const struct peers *peers;
	const struct flow *flow;
	size_t copies;
	struct reference neighbour;
	fork_list forks;
};

/* For each span of the neighbour, the flow's counterpart of the last shared call up to there. */
static uint32_t *align(const struct flow *flow, const struct flow *neighbour)
{
	uint32_t *counterparts = NEW(uint32_t, neighbour->trace->span_count);
	for (uint32_t i = 0; i < neighbour->visit_count; i++) {
		const struct visit *ours = flow_visit(flow, neighbour->visits[i].path);
		if (ours)
			counterparts[neighbour->visits[i].span] = ours->span;
	}
	for (uint32_t span = 1; span < neighbour->trace->span_count; span++) {
		if (!counterparts[span])
			counterparts[span] = counterparts[span - 1];
	}
	return counterparts;
}

/* Sets how surprising the flow's choice is, and returns the part of all flows that made it. */
static double weigh(const struct flow_pair *pair, struct fork *fork)
{
	const struct peers *peers = pair->peers;
	struct tally reached = peers_tally(peers, peers->table->paths.items[fork->path].caller);
	struct tally called = peers_tally(peers, fork->path);
	size_t good_alike = fork->is_missing ? reached.good - called.good : called.good;
	fork->alike = fork->is_missing ? reached.flows - called.flows : called.flows;

	double all = (double)reached.flows + reached.good;
	double one_in = all / (double)fork->alike;
	bool is_rare = one_in >= RARE_ONE_IN || pair->neighbour.flow->is_good;
	if (!good_alike && fork->alike <= peers->k && is_rare)
		fork->surprise = 1 + log2(one_in);
	return (double)(fork->alike + good_alike) / all;
}

/* Choices that are each common may still be a combination that others avoid: one kind of job
 * always sends its output, and another never does. */
static void weigh_all(struct flow_pair *pair)
{
	double chance = 1;
	vec_for_each(fork, &pair->forks)
		chance = fmin(chance, weigh(pair, fork));

	/* Were the choice independent of the rest, the neighbour's copies would make it too. */
	double others = pair->neighbour.weight;
	double shortfall = others * chance / (1 - chance) / (double)pair->copies;
	if (shortfall < RARE_ONE_IN || pow(1 - chance, others) > COINCIDENCE_MAX)
		return;
	vec_for_each(fork, &pair->forks) {
		fork->surprise = 1 + log2(shortfall);
		fork->alike = pair->copies;
	}
}

/* Lists the shortest paths that `side` has and `other` lacks. */
static void list_forks(struct flow_pair *pair, const struct flow *side, const struct flow *other)
{
	bool is_missing = side != pair->flow;
	uint32_t *counterparts = is_missing ? align(other, side) : NULL;
	for (uint32_t i = 0; i < side->visit_count; i++) {
		const struct visit *visit = &side->visits[i];
		uint32_t caller = pair->peers->table->paths.items[visit->path].caller;
		if (flow_visit(other, visit->path) ||
		    (caller != PATH_NONE && !flow_visit(other, caller)))
			continue;
		struct fork fork = {
			.path = visit->path,
			.is_missing = is_missing,
			.position = is_missing ? counterparts[visit->span] + 1 : visit->span,
		};
		vec_push(&pair->forks, fork);
	}
	free(counterparts);
}

static int compare_forks(const void *left, const void *right, void *context)
{
	const struct fork *a = left;
	const struct fork *b = right;
	const struct call_path *paths = context;
	if ((a->surprise > 0) != (b->surprise > 0))
		return COMPARE(b->surprise, a->surprise);
	if (a->position != b->position)
		return COMPARE(a->position, b->position);
	/* A call that is missing at the end of a callee was due before the caller's next one. */
	if (paths[a->path].depth != paths[b->path].depth)
		return COMPARE(paths[b->path].depth, paths[a->path].depth);
	if (a->is_missing != b->is_missing)
		return COMPARE(a->is_missing, b->is_missing);
	return COMPARE(a->path, b->path);
}

fork_list forks_between(const struct peers *peers, const struct flow *flow, size_t copies,
                        struct reference neighbour)
{
	struct flow_pair pair = { peers, flow, copies, neighbour, { 0 } };
	list_forks(&pair, flow, neighbour.flow);
	list_forks(&pair, neighbour.flow, flow);
	weigh_all(&pair);
	fork_list forks = pair.forks;
	if (forks.count > 1)
		qsort_r(forks.items, forks.count, sizeof(struct fork), compare_forks,
		        peers->table->paths.items);
	return forks;
}
