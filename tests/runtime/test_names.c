#include <pthread.h>
#include <stdio.h>

#include "base/memory.h"
#include "runtime/names.h"
#include "support/unit.h"

#define RACED_NAMES 5000

static struct wire_region *region;

static int map_region(void **state __attribute__((unused)))
{
	region = mmap(NULL, sizeof(*region), PROT_READ | PROT_WRITE,
	              MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	return region == MAP_FAILED ? -1 : 0;
}

static int unmap_region(void **state __attribute__((unused)))
{
	return munmap(region, sizeof(*region));
}

static uint32_t numbered_name(int number, int width)
{
	char text[WIRE_NAME_MAX];
	snprintf(text, sizeof(text), "%*d", width, number);
	return names_intern(region, text);
}

static void *number_points(void *points)
{
	for (int i = 0; i < RACED_NAMES; i++)
		((uint32_t *)points)[i] = names_point(region, numbered_name(i, 0), false);
	return NULL;
}

TEST(threads_that_race_agree_on_every_number)
{
	static uint32_t ours[RACED_NAMES], theirs[RACED_NAMES];
	pthread_t other;
	assert_int_equal(pthread_create(&other, NULL, number_points, theirs), 0);
	number_points(ours);
	pthread_join(other, NULL);
	assert_memory_equal(ours, theirs, sizeof(ours));
	for (int i = 1; i < RACED_NAMES; i++)
		assert_true(ours[i] > ours[i - 1]);
}

TEST(a_span_and_a_variable_of_one_name_are_two_points)
{
	uint32_t name = names_intern(region, "rows");
	assert_int_equal(names_point(region, name, false), WIRE_POINT_FIRST);
	assert_int_equal(names_point(region, name, true), WIRE_POINT_FIRST + 1);
}

TEST(full_tables_refuse_new_entries_and_keep_the_old)
{
	for (int i = 0; i < WIRE_POINTS; i++) {
		int point = WIRE_POINT_FIRST + i;
		uint32_t name = numbered_name(i, 0);
		assert_int_equal(names_point(region, name, false),
		                 point < WIRE_POINTS ? point : WIRE_POINT_REFUSED);
		assert_int_equal(names_service(region, name), i < WIRE_SERVICES ? i : -1);
	}
	int long_names = 0;
	while (numbered_name(long_names, WIRE_NAME_MAX - 1))
		long_names++;
	assert_in_range(long_names, 10000, WIRE_NAME_WORDS * 4 / WIRE_NAME_MAX);
	assert_int_equal(names_point(region, numbered_name(0, 0), false), WIRE_POINT_FIRST);
}

#define WITH_REGION(test) cmocka_unit_test_setup_teardown(test, map_region, unmap_region)

int main(void)
{
	const struct CMUnitTest tests[] = {
		WITH_REGION(threads_that_race_agree_on_every_number),
		WITH_REGION(a_span_and_a_variable_of_one_name_are_two_points),
		WITH_REGION(full_tables_refuse_new_entries_and_keep_the_old),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
