/* A hash table from a pair of integers to an index into some array of the caller's. A zeroed map
 * is empty and ready. It has no iteration, so no result can depend on hash order. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define MAP_MISSING UINT32_MAX

struct map {
	struct map_entry *entries;
	size_t count, capacity;
};

uint32_t map_get(const struct map *map, uint64_t key_a, uint64_t key_b);
void map_set(struct map *map, uint64_t key_a, uint64_t key_b, uint32_t value);
/* Returns the key's value, which becomes `fresh` if it had none. */
uint32_t map_get_or_add(struct map *map, uint64_t key_a, uint64_t key_b, uint32_t fresh);
void map_reserve(struct map *map, size_t count); /* so that it need not grow step by step */
void map_remove(struct map *map, uint64_t key_a, uint64_t key_b);
void map_clear(struct map *map);
void map_free(struct map *map);

/* Mixes two integers into one that looks random, the same in every run. */
static inline uint64_t hash_pair(uint64_t a, uint64_t b)
{
	uint64_t hash = (a ^ (a >> 32)) * 0x9e3779b97f4a7c15 + b;
	hash = (hash ^ (hash >> 30)) * 0xbf58476d1ce4e5b9;
	hash = (hash ^ (hash >> 27)) * 0x94d049bb133111eb;
	return hash ^ (hash >> 31);
}
