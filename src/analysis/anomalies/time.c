/* The time profile: flows that spend their time in unusual places. */
#include <math.h>

#include "analysis/anomalies/neighbours.h"
#include "analysis/anomalies/suspicion.h"
#include "base/units.h"
#include "stats/thinning.h"

#define FIRST_REFERENCES 128
#define SECOND_REFERENCES 512
#define NOISY_PART 0.05
#define NOISE_MARGIN 8
#define MEDIAN_MARGIN 2
#define PREEMPTION_NS (10 * NS_PER_MS) /* a few time slices, which any thread may lose */
#define NEAR_TIE 0.8

static void add_sample(reference_list *references, const flow_list *flows, size_t limit, size_t k)
{
	size_t count = MIN(flows->count, limit);
	for (size_t i = 0; i < count; i++) {
		struct pick pick = thinning_pick(flows->count, count, i, count);
		struct reference reference = {
			.flow = flows->items[pick.index],
			/* An outlier that happens to be drawn must not vouch for others alone. */
			.weight = fmin((double)pick.run_length, ceil((double)k / NEIGHBOURS_MIN)),
		};
		vec_push(references, reference);
	}
}

static double gain_on(const struct visit *visit, const struct flow *neighbour)
{
	const struct visit *theirs = flow_visit(neighbour, visit->path);
	return visit->share - (theirs ? theirs->share : 0);
}

static double extra_ns(const struct flow *flow, const struct flow *neighbour, uint32_t path)
{
	return flow_own_ns(flow, path) - flow_own_ns(neighbour, path);
}

/* The largest component of the difference. Whoever waits for a stall elsewhere gains as much as
 * the stall itself, so a near tie goes to the deepest path. */
static uint32_t find_suspect(const struct peers *peers, const struct flow *flow,
                             const struct flow *neighbour)
{
	const struct call_path *paths = peers->table->paths.items;
	const struct visit *end = flow->visits + flow->visit_count;
	const struct visit *suspect = flow->visits;
	for (const struct visit *visit = flow->visits; visit < end; visit++) {
		if (gain_on(visit, neighbour) > gain_on(suspect, neighbour))
			suspect = visit;
	}
	double enough_ns = NEAR_TIE * fabs(extra_ns(flow, neighbour, suspect->path));
	for (const struct visit *visit = flow->visits; visit < end; visit++) {
		if (paths[visit->path].depth > paths[suspect->path].depth &&
		    extra_ns(flow, neighbour, visit->path) > enough_ns)
			suspect = visit;
	}
	return suspect->path;
}

static struct suspicion compare(const struct peers *peers, const struct flow *flow,
                                reference_list *references)
{
	struct reference nearest = neighbour_find(references, flow, PROFILE_TIME, peers->k, 0);
	return (struct suspicion){
		.flow = flow,
		.peers = peers,
		.clue = CLUE_TIME,
		.neighbour = nearest.flow,
		.distance = nearest.distance,
		.path = nearest.flow ? find_suspect(peers, flow, nearest.flow)
		                     : flow->visits[0].path,
		.missing = PATH_NONE,
	};
}

/* The time that would have to move for the two profiles to match. Shares alone saturate: a short
 * flow that is preempted once lies as far out as one that stalls for seconds. */
static double misplaced_ns(const struct suspicion *suspicion)
{
	return suspicion->distance / 2 * suspicion->flow->total_ns;
}

/* The misplaced time up to which a flow of this type is ordinary. */
static double tolerance_ns(const struct peers *peers, const struct suspicion *found)
{
	double *values = NEW(double, peers->flows.count);
	for (size_t i = 0; i < peers->flows.count; i++)
		values[i] = misplaced_ns(&found[i]);
	double noise_ns = NOISE_MARGIN * peers_ordinary(peers, values, NOISY_PART);
	for (size_t i = 0; i < peers->flows.count; i++)
		values[i] = found[i].flow->total_ns;
	double median_ns = peers_ordinary(peers, values, 0.5);
	free(values);
	double least_ns = fmax(PREEMPTION_NS, peers->table->config->thresholds.min_impact_ns);
	return fmax(least_ns, fmax(noise_ns, MEDIAN_MARGIN * median_ns));
}

static double score_of(const struct suspicion *suspicion, double tolerated_ns)
{
	if (!suspicion->neighbour)
		return 0;
	double usual_ns = flow_own_ns(suspicion->neighbour, suspicion->path);
	return misplaced_ns(suspicion) / fmax(tolerated_ns, usual_ns);
}

static int compare_totals(const void *left, const void *right)
{
	const struct flow *a = *(const struct flow *const *)left;
	const struct flow *b = *(const struct flow *const *)right;
	return a->total_ns != b->total_ns ? COMPARE(b->total_ns, a->total_ns) : COMPARE(a, b);
}

static void add_longest(reference_list *references, const flow_list *flows)
{
	flow_list sorted = { 0 };
	vec_for_each(flow, flows)
		vec_push(&sorted, *flow);
	vec_sort(&sorted, compare_totals);
	sorted.count = MIN(sorted.count, SECOND_REFERENCES);
	vec_for_each(flow, &sorted)
		vec_push(references, (struct reference){ .flow = *flow, .weight = 1 });
	vec_free(&sorted);
}

/* A sample misses rare kinds of flow. So those that it leaves unexplained are compared again: with
 * each other, and with the known-good flows that are likeliest to explain them. */
static void look_again(const struct peers *peers, struct suspicion *found, double tolerated_ns)
{
	flow_list ordinary = { 0 };
	flow_list unexplained = { 0 };
	for (size_t i = 0; i < peers->flows.count; i++) {
		flow_list *side = found[i].score < ANOMALY_SCORE_MIN ? &ordinary : &unexplained;
		vec_push(side, found[i].flow);
	}
	reference_list references = { 0 };
	add_sample(&references, &ordinary, FIRST_REFERENCES, peers->k);
	add_sample(&references, &unexplained, SECOND_REFERENCES, peers->k);
	add_sample(&references, &peers->good, FIRST_REFERENCES, peers->k);
	add_longest(&references, &peers->good);
	for (size_t i = 0; i < peers->flows.count; i++) {
		if (found[i].score < ANOMALY_SCORE_MIN)
			continue;
		found[i] = compare(peers, found[i].flow, &references);
		found[i].score = score_of(&found[i], tolerated_ns);
	}
	vec_free(&references);
	vec_free(&ordinary);
	vec_free(&unexplained);
}

void examine_time(const struct peers *peers, struct suspicion *suspicions)
{
	size_t count = peers->flows.count;
	struct suspicion *found = NEW(struct suspicion, count);
	reference_list references = { 0 };
	add_sample(&references, &peers->flows, FIRST_REFERENCES, peers->k);
	add_sample(&references, &peers->good, FIRST_REFERENCES, peers->k);
	for (size_t i = 0; i < count; i++)
		found[i] = compare(peers, peers->flows.items[i], &references);
	vec_free(&references);

	double tolerated_ns = tolerance_ns(peers, found);
	for (size_t i = 0; i < count; i++)
		found[i].score = score_of(&found[i], tolerated_ns);
	if (MAX(count, peers->good.count) > FIRST_REFERENCES)
		look_again(peers, found, tolerated_ns);

	for (size_t i = 0; i < count; i++) {
		if (found[i].score >= suspicions[i].score)
			suspicions[i] = found[i];
	}
	free(found);
}
