#include "control/search/strategy.h"

/* A cycle takes as many requests for one point as for a dozen, which cost well under 1 µs. */
#define AUTO_POINTS_MAX 16

static point_set levels(const hidden_list *hidden, uint32_t first, uint32_t last)
{
	point_set chosen = { 0 };
	vec_for_each(each, hidden) {
		if (each->level >= first && each->level <= last)
			point_set_add(&chosen, each->point);
	}
	return chosen;
}

static point_set common_points(const struct surroundings *surroundings)
{
	point_set theirs = levels(&surroundings->companion_hidden, 1, UINT32_MAX);
	point_set common = { 0 };
	vec_for_each(each, &surroundings->hidden) {
		if (point_set_has(&theirs, each->point))
			point_set_add(&common, each->point);
	}
	vec_free(&theirs);
	return common;
}

static point_set choose_children(const struct surroundings *surroundings)
{
	return levels(&surroundings->hidden, 1, 1);
}

static point_set choose_middle(const struct surroundings *surroundings)
{
	uint32_t middle = vec_last(&surroundings->hidden)->level / 2 + 1;
	return levels(&surroundings->hidden, middle, middle);
}

/* Places that rise and fall together are likely to call the same thing. */
static point_set choose_common(const struct surroundings *surroundings)
{
	point_set common = common_points(surroundings);
	return common.count ? common : choose_children(surroundings);
}

static point_set choose_automatically(const struct surroundings *surroundings)
{
	const hidden_list *hidden = &surroundings->hidden;
	uint32_t first_beyond =
		hidden->count > AUTO_POINTS_MAX ? hidden->items[AUTO_POINTS_MAX].level : UINT32_MAX;
	point_set chosen = levels(hidden, 1, MAX(first_beyond - 1, 1));
	point_set common = common_points(surroundings);
	if (common.count <= AUTO_POINTS_MAX)
		point_set_add_all(&chosen, &common);
	vec_free(&common);
	return chosen;
}

const struct strategy *strategy_at(size_t index)
{
	static const struct strategy strategies[] = {
		{ "auto", choose_automatically, KERNEL_ALONGSIDE },
		{ "hierarchical", choose_children, KERNEL_LAST },
		{ "binary", choose_middle, KERNEL_LAST },
		{ "cross-layer", choose_automatically, KERNEL_FIRST },
		{ "covariance", choose_common, KERNEL_LAST },
	};
	return index < ARRAY_LEN(strategies) ? &strategies[index] : NULL;
}
