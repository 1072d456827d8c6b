#include "node/outside/registry.h"

void *registry_get(const struct registry *registry, struct registry_key key)
{
	uint32_t row = map_get(&registry->index, key.a, key.b);
	return row == MAP_MISSING ? NULL : registry->rows.items[row].item;
}

void registry_put(struct registry *registry, struct registry_key key, void *item)
{
	uint32_t row = map_get_or_add(&registry->index, key.a, key.b, registry->rows.count);
	if (row >= registry->rows.count)
		vec_push(&registry->rows, (struct registry_row){ key, item });
	else
		registry->rows.items[row].item = item;
}

void registry_remove(struct registry *registry, struct registry_key key)
{
	uint32_t row = map_get(&registry->index, key.a, key.b);
	if (row == MAP_MISSING)
		return;
	struct registry_row last = registry->rows.items[--registry->rows.count];
	registry->rows.items[row] = last;
	map_set(&registry->index, last.key.a, last.key.b, row);
	map_remove(&registry->index, key.a, key.b);
}

void registry_free(struct registry *registry)
{
	vec_free(&registry->rows);
	map_free(&registry->index);
}
