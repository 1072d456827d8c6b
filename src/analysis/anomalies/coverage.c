/* The coverage profile: flows that make unusual calls, or leave usual ones out. */
#include <math.h>

#include "analysis/anomalies/forks.h"
#include "analysis/anomalies/suspicion.h"

#define REFERENCES_MAX 128
#define VARIED_PART 0.1
#define VARIETY_MARGIN 3
#define EVERYDAY_SCORE_MAX (ANOMALY_SCORE_MIN / 2)

/* The distinct coverage vectors of some flows, each weighted by its copies. */
struct shapes {
	reference_list distinct;
	struct map index;
};

static struct shapes shapes_of(const flow_list *flows)
{
	struct shapes shapes = { 0 };
	vec_for_each(flow, flows) {
		uint32_t index = map_get_or_add(&shapes.index, (*flow)->coverage_hash, 0,
		                                shapes.distinct.count);
		if (index >= shapes.distinct.count)
			vec_push(&shapes.distinct, (struct reference){ .flow = *flow });
		shapes.distinct.items[index].weight++;
	}
	return shapes;
}

static uint32_t shapes_find(const struct shapes *shapes, const struct flow *flow)
{
	return map_get(&shapes->index, flow->coverage_hash, 0);
}

static void shapes_free(struct shapes *shapes)
{
	vec_free(&shapes->distinct);
	map_free(&shapes->index);
}

static int compare_weights(const void *left, const void *right)
{
	const struct reference *a = left;
	const struct reference *b = right;
	return a->weight != b->weight ? COMPARE(b->weight, a->weight) : COMPARE(a->flow, b->flow);
}

static void add_commonest(reference_list *references, const struct shapes *shapes)
{
	size_t start = references->count;
	vec_for_each(shape, &shapes->distinct)
		vec_push(references, *shape);
	size_t count = references->count - start;
	if (count > 1)
		array_sort(references->items + start, count, sizeof(struct reference),
		           compare_weights);
	references->count = start + MIN(count, REFERENCES_MAX);
}

static void blame(struct suspicion *suspicion, const fork_list *forks)
{
	const struct call_path *paths = suspicion->peers->table->paths.items;
	const struct fork *first = forks->items;
	uint32_t caller = paths[first->path].caller;
	suspicion->alike = first->alike;
	suspicion->clue = first->is_missing ? CLUE_MISSING_CALL : CLUE_EXTRA_CALL;
	suspicion->path = first->is_missing ? caller : first->path;
	if (suspicion->path == PATH_NONE) /* a missing root has no caller to blame */
		suspicion->path = suspicion->flow->visits[0].path;

	suspicion->missing = PATH_NONE;
	vec_for_each(fork, forks) {
		bool is_related = fork->surprise > 0 && paths[fork->path].caller == caller;
		if (fork->is_missing && (fork == first || is_related)) {
			suspicion->missing = fork->path;
			break;
		}
	}
}

/* The score is the distance, weighted by the surprise of the suspect. */
static struct suspicion compare(const struct peers *peers, struct reference shape,
                                reference_list *references)
{
	size_t copies = (size_t)shape.weight;
	struct reference nearest =
		neighbour_find(references, shape.flow, PROFILE_COVERAGE, peers->k, copies - 1);
	struct suspicion suspicion = {
		.flow = shape.flow,
		.peers = peers,
		.neighbour = nearest.flow,
		.distance = nearest.distance,
	};
	if (!nearest.flow)
		return suspicion;
	fork_list forks = forks_between(peers, shape.flow, copies, nearest);
	if (forks.count) {
		blame(&suspicion, &forks);
		suspicion.score = nearest.distance * forks.items[0].surprise;
	}
	vec_free(&forks);
	return suspicion;
}

/* One suspicion per distinct shape. The caller frees them. */
static struct suspicion *compare_shapes(const struct peers *peers, const struct shapes *shapes)
{
	struct shapes good = shapes_of(&peers->good);
	reference_list references = { 0 };
	add_commonest(&references, shapes);
	add_commonest(&references, &good);

	struct suspicion *found = NEW(struct suspicion, shapes->distinct.count);
	vec_for_each(shape, &shapes->distinct) {
		bool is_common = shape->weight > (double)peers->k;
		if (!is_common && shapes_find(&good, shape->flow) == MAP_MISSING)
			found[shape - shapes->distinct.items] = compare(peers, *shape, &references);
	}
	vec_free(&references);
	shapes_free(&good);
	return found;
}

void examine_coverage(const struct peers *peers, struct suspicion *suspicions)
{
	struct shapes shapes = shapes_of(&peers->flows);
	struct suspicion *found = compare_shapes(peers, &shapes);
	double *scores = NEW(double, peers->flows.count);
	for (size_t i = 0; i < peers->flows.count; i++)
		scores[i] = found[shapes_find(&shapes, peers->flows.items[i])].score;
	/* Where many flows have a rare call of their own, having one is ordinary. */
	double tolerated = fmax(1, VARIETY_MARGIN * peers_ordinary(peers, scores, VARIED_PART));

	for (size_t i = 0; i < peers->flows.count; i++) {
		struct suspicion suspicion = found[shapes_find(&shapes, peers->flows.items[i])];
		double everyday =
			EVERYDAY_SCORE_MAX * suspicion.distance / (suspicion.distance + 1);
		suspicion.flow = peers->flows.items[i];
		suspicion.score = fmax(suspicion.score / tolerated, everyday);
		if (suspicion.score > suspicions[i].score)
			suspicions[i] = suspicion;
	}
	free(scores);
	free(found);
	shapes_free(&shapes);
}
