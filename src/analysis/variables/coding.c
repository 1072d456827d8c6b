#include "analysis/variables/coding.h"

#define CATEGORIES_MAX 64
#define CATEGORY_COUNT_MIN 3

struct coding coding_as_numbers(const struct candidate *candidate)
{
	struct coding coding = {
		.members = NEW(uint32_t, candidate->readings.count),
		.numbers = NEW(double, candidate->readings.count),
	};
	vec_for_each(reading, &candidate->readings) {
		if (attribute_to_number(reading->value, &coding.numbers[coding.count]))
			coding.members[coding.count++] = reading->member;
	}
	return coding;
}

static int compare_counts(const void *left, const void *right)
{
	return COMPARE(((const struct category *)right)->count,
	               ((const struct category *)left)->count);
}

static uint64_t value_key(const struct attribute *value)
{
	return value ? attribute_hash(value) : 0;
}

static void choose_levels(struct coding *coding, const struct candidate *candidate)
{
	struct map positions = { 0 };
	vec_for_each(reading, &candidate->readings) {
		uint32_t position = map_get_or_add(&positions, value_key(reading->value), 0,
		                                   coding->levels.count);
		if (position >= coding->levels.count)
			vec_push(&coding->levels, (struct category){ .value = reading->value });
		coding->levels.items[position].count++;
	}
	map_free(&positions);

	vec_sort(&coding->levels, compare_counts);
	size_t kept = 0;
	while (kept < MIN(coding->levels.count, CATEGORIES_MAX) &&
	       coding->levels.items[kept].count >= CATEGORY_COUNT_MIN)
		kept++;
	if (kept < coding->levels.count) {
		coding->levels.items[kept] = (struct category){ .is_pool = true };
		coding->levels.count = kept + 1;
	}
}

struct coding coding_as_categories(const struct candidate *candidate)
{
	struct coding coding = {
		.members = NEW(uint32_t, candidate->readings.count),
		.categories = NEW(uint32_t, candidate->readings.count),
	};
	choose_levels(&coding, candidate);

	struct map positions = { 0 };
	for (uint32_t i = 0; i < coding.levels.count && !coding.levels.items[i].is_pool; i++)
		map_set(&positions, value_key(coding.levels.items[i].value), 0, i);
	vec_for_each(reading, &candidate->readings) {
		uint32_t position = map_get(&positions, value_key(reading->value), 0);
		coding.categories[coding.count] =
			position == MAP_MISSING ? coding.levels.count - 1 : position;
		coding.members[coding.count++] = reading->member;
	}
	map_free(&positions);
	return coding;
}

void coding_free(struct coding *coding)
{
	free(coding->members);
	free(coding->numbers);
	free(coding->categories);
	vec_free(&coding->levels);
	*coding = (struct coding){ 0 };
}

struct predictor coding_predictor(const struct coding *coding)
{
	return (struct predictor){ coding->numbers, coding->categories, coding->levels.count };
}

struct sample_list coding_pick(const struct coding *coding, struct sample members)
{
	struct sample_list rows = { 0 };
	vec_reserve(&rows.values, coding->count);
	vec_reserve(&rows.weights, coding->count);
	for (size_t i = 0; i < coding->count; i++)
		sample_list_add(&rows, members.values[coding->members[i]],
		                members.weights[coding->members[i]]);
	return rows;
}
