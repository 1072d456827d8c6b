#include "support/unit.h"

#include <string.h>

#include "base/edit_distance.h"
#include "base/memory.h"

TEST(the_distance_is_the_fewest_edits_either_way)
{
	static const struct {
		const char *a, *b;
		size_t want;
	} cases[] = {
		{ "", "", 0 },
		{ "same", "same", 0 },
		{ "new", "", 3 },
		{ "flaw", "lawn", 2 },
		{ "form", "from", 2 },
		{ "kitten", "sitting", 3 },
		{ "saturday", "sunday", 3 },
		{ "intention", "execution", 5 },
	};
	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		const char *a = cases[i].a;
		const char *b = cases[i].b;
		CHECK(edit_distance(a, strlen(a), b, strlen(b), 1) == cases[i].want, a);
		CHECK(edit_distance(b, strlen(b), a, strlen(a), 1) == cases[i].want, a);
	}
}

TEST(an_element_is_one_edit_whichever_of_its_bytes_differ)
{
	const uint32_t a[] = { 1, 0x00000002, 0x00000000 };
	const uint32_t b[] = { 1, 0x01000002, 0xffffffff };
	assert_int_equal(edit_distance(a, 3, b, 3, sizeof(*a)), 2);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_distance_is_the_fewest_edits_either_way),
		cmocka_unit_test(an_element_is_one_edit_whichever_of_its_bytes_differ),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
