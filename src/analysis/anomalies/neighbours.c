#include "analysis/anomalies/neighbours.h"

#include <math.h>

static double magnitude(const struct visit *visit, enum anomaly_profile profile)
{
	return profile == PROFILE_TIME ? visit->share : 1;
}

static double distance_between(const struct flow *one, const struct flow *other,
                               enum anomaly_profile profile)
{
	const struct visit *a = one->visits;
	const struct visit *b = other->visits;
	const struct visit *a_end = a + one->visit_count;
	const struct visit *b_end = b + other->visit_count;
	double distance = 0;
	while (a < a_end || b < b_end) {
		if (b == b_end || (a < a_end && a->path < b->path))
			distance += magnitude(a++, profile);
		else if (a == a_end || b->path < a->path)
			distance += magnitude(b++, profile);
		else
			distance += fabs(magnitude(a++, profile) - magnitude(b++, profile));
	}
	return distance;
}

/* Of two that are as near, the one that stands for more flows is the better to compare with. */
static bool is_nearer(const struct reference *a, const struct reference *b)
{
	return a->distance != b->distance ? a->distance < b->distance : a->weight > b->weight;
}

/* One step of a selection sort: only the first few are ever wanted. */
static struct reference take_nearest(reference_list *references, size_t position)
{
	struct reference *items = references->items;
	size_t nearest = position;
	for (size_t i = position + 1; i < references->count; i++) {
		if (is_nearer(&items[i], &items[nearest]))
			nearest = i;
	}
	struct reference taken = items[nearest];
	items[nearest] = items[position];
	items[position] = taken;
	return taken;
}

struct reference neighbour_find(reference_list *references, const struct flow *flow,
                                enum anomaly_profile profile, size_t k, size_t alike)
{
	vec_for_each(reference, references)
		reference->distance = distance_between(flow, reference->flow, profile);

	double passed = (double)alike;
	for (size_t i = 0; i < references->count; i++) {
		struct reference next = take_nearest(references, i);
		if (next.flow == flow)
			continue;
		passed += next.weight;
		if (next.flow->is_good || passed >= (double)k)
			return next;
	}
	return (struct reference){ 0 };
}
