#include "base/map.h"

#include <string.h>

#include "base/memory.h"

/* Linear probing, at most half full. */
struct map_entry {
	uint64_t key_a, key_b;
	uint32_t value;
	bool used;
};

static size_t home_of(const struct map *map, uint64_t key_a, uint64_t key_b)
{
	return hash_pair(key_a, key_b) & (map->capacity - 1);
}

/* The key's entry, or the free one where it would go. */
static struct map_entry *find(const struct map *map, uint64_t key_a, uint64_t key_b)
{
	for (size_t i = home_of(map, key_a, key_b);; i = (i + 1) & (map->capacity - 1)) {
		struct map_entry *entry = &map->entries[i];
		if (!entry->used || (entry->key_a == key_a && entry->key_b == key_b))
			return entry;
	}
}

static void grow(struct map *map, size_t capacity)
{
	struct map old = *map;
	map->capacity = capacity;
	map->entries = NEW(struct map_entry, map->capacity);
	for (size_t i = 0; i < old.capacity; i++) {
		if (old.entries[i].used)
			*find(map, old.entries[i].key_a, old.entries[i].key_b) = old.entries[i];
	}
	free(old.entries);
}

static struct map_entry *find_or_add(struct map *map, uint64_t key_a, uint64_t key_b,
                                     uint32_t fresh)
{
	if (2 * map->count >= map->capacity)
		grow(map, map->capacity ? 2 * map->capacity : 16);
	struct map_entry *entry = find(map, key_a, key_b);
	if (!entry->used) {
		*entry = (struct map_entry){ key_a, key_b, fresh, true };
		map->count++;
	}
	return entry;
}

uint32_t map_get(const struct map *map, uint64_t key_a, uint64_t key_b)
{
	if (!map->count)
		return MAP_MISSING;
	const struct map_entry *entry = find(map, key_a, key_b);
	return entry->used ? entry->value : MAP_MISSING;
}

void map_set(struct map *map, uint64_t key_a, uint64_t key_b, uint32_t value)
{
	find_or_add(map, key_a, key_b, value)->value = value;
}

uint32_t map_get_or_add(struct map *map, uint64_t key_a, uint64_t key_b, uint32_t fresh)
{
	return find_or_add(map, key_a, key_b, fresh)->value;
}

void map_reserve(struct map *map, size_t count)
{
	size_t capacity = 16;
	while (capacity < 2 * count)
		capacity *= 2;
	if (capacity > map->capacity)
		grow(map, capacity);
}

void map_remove(struct map *map, uint64_t key_a, uint64_t key_b)
{
	if (!map->count)
		return;
	struct map_entry *removed = find(map, key_a, key_b);
	if (!removed->used)
		return;

	/* Later entries move back into the hole, unless that would put them before their home. */
	size_t mask = map->capacity - 1;
	size_t hole = removed - map->entries;
	for (size_t i = (hole + 1) & mask; map->entries[i].used; i = (i + 1) & mask) {
		size_t home = home_of(map, map->entries[i].key_a, map->entries[i].key_b);
		if (((i - home) & mask) >= ((i - hole) & mask)) {
			map->entries[hole] = map->entries[i];
			hole = i;
		}
	}
	map->entries[hole].used = false;
	map->count--;
}

void map_clear(struct map *map)
{
	/* A table that one large use has stretched would make every later clearing slow. */
	if (map->capacity > 256 && map->capacity > 16 * map->count)
		map_free(map);
	if (map->count)
		memset(map->entries, 0, map->capacity * sizeof(*map->entries));
	map->count = 0;
}

void map_free(struct map *map)
{
	free(map->entries);
	*map = (struct map){ 0 };
}
