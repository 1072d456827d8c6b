#include "query/catalogue.h"

static bool is_new_pair(struct map *pairs, const struct symbol *a, const struct symbol *b)
{
	size_t count = pairs->count;
	map_get_or_add(pairs, (uintptr_t)a, (uintptr_t)b, 0);
	return pairs->count > count;
}

struct catalogue_point *catalogue_add(struct catalogue *catalogue, const struct symbol *name,
                                      const struct symbol *service)
{
	uint32_t index =
		map_get_or_add(&catalogue->by_name, (uintptr_t)name, 0, catalogue->points.count);
	if (index == catalogue->points.count)
		vec_push(&catalogue->points, (struct catalogue_point){ .name = name });
	struct catalogue_point *point = &catalogue->points.items[index];
	if (service && is_new_pair(&catalogue->served, name, service))
		vec_push(&point->services, service);
	return point;
}

void catalogue_add_export(struct catalogue *catalogue, struct catalogue_point *point,
                          const struct symbol *field)
{
	if (is_new_pair(&catalogue->exported, point->name, field))
		vec_push(&point->exports, field);
}

const struct catalogue_point *catalogue_find(const struct catalogue *catalogue,
                                             const struct symbol *name)
{
	uint32_t index = map_get(&catalogue->by_name, (uintptr_t)name, 0);
	return index == MAP_MISSING ? NULL : &catalogue->points.items[index];
}

void catalogue_free(struct catalogue *catalogue)
{
	vec_for_each(point, &catalogue->points) {
		vec_free(&point->exports);
		vec_free(&point->services);
	}
	vec_free(&catalogue->points);
	map_free(&catalogue->by_name);
	map_free(&catalogue->exported);
	map_free(&catalogue->served);
}

bool catalogue_exports(const struct catalogue *catalogue, const struct catalogue_point *point,
                       const struct symbol *field)
{
	return map_get(&catalogue->exported, (uintptr_t)point->name, (uintptr_t)field) !=
	       MAP_MISSING;
}

static int compare_symbols(const void *left, const void *right)
{
	return strcmp((*(const struct symbol *const *)left)->text,
	              (*(const struct symbol *const *)right)->text);
}

static int compare_points(const void *left, const void *right)
{
	const struct catalogue_point *a = left;
	const struct catalogue_point *b = right;
	return compare_symbols(&a->name, &b->name);
}

void catalogue_sort(struct catalogue *catalogue)
{
	vec_sort(&catalogue->points, compare_points);
	for (size_t i = 0; i < catalogue->points.count; i++) {
		struct catalogue_point *point = &catalogue->points.items[i];
		vec_sort(&point->exports, compare_symbols);
		vec_sort(&point->services, compare_symbols);
		map_set(&catalogue->by_name, (uintptr_t)point->name, 0, i);
	}
}
