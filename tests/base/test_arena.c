#include "support/unit.h"

#include "base/arena.h"
#include "base/memory.h"

TEST(allocations_are_zeroed_aligned_and_apart)
{
	static const size_t sizes[] = { 1, 0, 7, 2040, 9, 100000, 3, 16384, 16385, 5 };
	struct arena arena = { 0 };
	char *blocks[ARRAY_LEN(sizes)];
	for (size_t i = 0; i < ARRAY_LEN(sizes); i++) {
		blocks[i] = ARENA_NEW(&arena, char, sizes[i]);
		assert_int_equal((uintptr_t)blocks[i] % sizeof(int64_t), 0);
		for (size_t at = 0; at < sizes[i]; at++)
			blocks[i][at] += (char)(i + 1);
	}
	for (size_t i = 0; i < ARRAY_LEN(sizes); i++) {
		for (size_t at = 0; at < sizes[i]; at++)
			assert_int_equal(blocks[i][at], i + 1);
	}
	arena_free(&arena);
}

TEST(adopted_memory_outlives_its_first_arena)
{
	struct arena arena = { 0 };
	struct arena other = { 0 };
	const char *own = arena_string(&arena, (struct slice){ "owner", 3 });
	const char *adopted = arena_printf(&other, "%s %d", "span", 42);
	arena_adopt(&arena, &other);
	arena_free(&other);
	const char *later = arena_string(&arena, slice_of("later"));

	assert_string_equal(own, "own");
	assert_string_equal(adopted, "span 42");
	assert_string_equal(later, "later");
	arena_free(&arena);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(allocations_are_zeroed_aligned_and_apart),
		cmocka_unit_test(adopted_memory_outlives_its_first_arena),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
