/* Flows that hung or crashed. What they lack after that point is only a symptom, so this clue
 * replaces any other. */
#include <math.h>

#include "analysis/anomalies/suspicion.h"

/* Some calls never return by design: exit(), exec(), a thread's main loop. */
static bool is_habitual(const struct peers *peers, struct tally tally)
{
	return tally.good_unfinished ||
	       (tally.left_running > peers->k && tally.left_running >= tally.flows / 2);
}

static uint32_t innermost_unfinished(const struct peers *peers, const struct flow *flow)
{
	const struct call_path *paths = peers->table->paths.items;
	uint32_t innermost = PATH_NONE;
	for (uint32_t i = 0; i < flow->visit_count; i++) {
		uint32_t path = flow->visits[i].path;
		if (!flow->visits[i].is_unfinished || is_habitual(peers, peers_tally(peers, path)))
			continue;
		if (innermost == PATH_NONE || paths[path].depth > paths[innermost].depth)
			innermost = path;
	}
	return innermost;
}

void examine_unfinished(const struct peers *peers, struct suspicion *suspicions)
{
	double all = (double)(peers->flows.count + peers->good.count);
	for (size_t i = 0; i < peers->flows.count; i++) {
		struct suspicion *suspicion = &suspicions[i];
		uint32_t path = innermost_unfinished(peers, suspicion->flow);
		if (path == PATH_NONE)
			continue;
		suspicion->clue = CLUE_UNFINISHED;
		suspicion->path = path;
		suspicion->missing = PATH_NONE;
		suspicion->alike = peers_tally(peers, path).unfinished;
		suspicion->score = fmax(suspicion->score, 1 + log2(all / (double)suspicion->alike));
	}
}
