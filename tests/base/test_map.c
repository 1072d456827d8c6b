#include "support/unit.h"

#include <stdbool.h>

#include "base/map.h"

#define SIDE 12

TEST(a_zeroed_map_is_empty)
{
	struct map map = { 0 };
	map_remove(&map, 0, 0);
	map_clear(&map);
	assert_int_equal(map_get(&map, 0, 0), MAP_MISSING);
}

TEST(setting_replaces_and_adding_does_not)
{
	struct map map = { 0 };
	assert_int_equal(map_get_or_add(&map, 0, 0, 7), 7);
	assert_int_equal(map_get_or_add(&map, 0, 0, 8), 7);
	map_set(&map, 0, 0, 9);
	assert_int_equal(map_get(&map, 0, 0), 9);
	assert_int_equal(map.count, 1);
	map_free(&map);
}

TEST(clearing_forgets_every_key_and_shrinks_a_stretched_table)
{
	struct map map = { 0 };
	for (uint32_t key = 0; key < 10000; key++)
		map_set(&map, key, 0, key);
	map_clear(&map);
	map_set(&map, 0, 1, 1);
	for (uint32_t key = 0; key < 10000; key++)
		assert_int_equal(map_get(&map, key, 0), MAP_MISSING);
	map_clear(&map);
	assert_true(map.capacity < 10000);
	map_free(&map);
}

/* Removal moves other entries, so every key is looked up after every step. */
TEST(random_edits_agree_with_a_plain_table)
{
	struct map map = { 0 };
	uint32_t table[SIDE * SIDE];
	for (size_t key = 0; key < SIDE * SIDE; key++)
		table[key] = MAP_MISSING;

	for (uint32_t step = 0; step < 5000; step++) {
		size_t edited = hash_pair(step, 1) % (SIDE * SIDE);
		bool removes = hash_pair(step, 2) % 4 == 0;
		table[edited] = removes ? MAP_MISSING : step;
		if (removes)
			map_remove(&map, edited / SIDE, edited % SIDE);
		else
			map_set(&map, edited / SIDE, edited % SIDE, step);

		size_t count = 0;
		for (size_t key = 0; key < SIDE * SIDE; key++) {
			assert_int_equal(map_get(&map, key / SIDE, key % SIDE), table[key]);
			count += table[key] != MAP_MISSING;
		}
		assert_int_equal(map.count, count);
	}
	map_free(&map);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_zeroed_map_is_empty),
		cmocka_unit_test(setting_replaces_and_adding_does_not),
		cmocka_unit_test(clearing_forgets_every_key_and_shrinks_a_stretched_table),
		cmocka_unit_test(random_edits_agree_with_a_plain_table),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
