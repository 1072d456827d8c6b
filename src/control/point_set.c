#include "control/point_set.h"

#include <string.h>

static size_t position_of(const point_set *set, uint32_t point)
{
	size_t low = 0;
	size_t high = set->count;
	while (low < high) {
		size_t middle = low + (high - low) / 2;
		if (set->items[middle] < point)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

bool point_set_has(const point_set *set, uint32_t point)
{
	size_t position = position_of(set, point);
	return position < set->count && set->items[position] == point;
}

void point_set_add(point_set *set, uint32_t point)
{
	if (point == POINT_NONE || point_set_has(set, point))
		return;
	size_t position = position_of(set, point);
	vec_reserve(set, set->count + 1);
	memmove(set->items + position + 1, set->items + position,
	        (set->count++ - position) * sizeof(point));
	set->items[position] = point;
}

void point_set_add_all(point_set *set, const point_set *others)
{
	vec_for_each(point, others)
		point_set_add(set, *point);
}

point_set point_set_without(const point_set *set, const point_set *others)
{
	point_set rest = { 0 };
	vec_for_each(point, set) {
		if (!point_set_has(others, *point))
			vec_push(&rest, *point);
	}
	return rest;
}

void point_set_replace(point_set *set, point_set fresh)
{
	vec_free(set);
	*set = fresh;
}
