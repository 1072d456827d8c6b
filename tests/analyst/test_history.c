#include "support/unit.h"

#include "server/analyst/reporter/history.h"

#define START_NS (1700000000 * NS_PER_S)

/* A report each second; '#' marks those that have the finding. */
static struct history history_of(const char *reports)
{
	struct history history = { 0 };
	struct frame query = { symbol_of("db"), symbol_of("query") };
	for (int64_t second = 0; reports[second]; second++) {
		struct finding finding = { .blamed = query,
			                   .place.operation = query,
			                   .group = symbol_of("web GET") };
		finding_list findings = { .items = &finding, .count = reports[second] == '#' };
		history_update(&history, &findings, START_NS + second * NS_PER_S);
	}
	return history;
}

#define TEN ".........."

TEST(a_finding_ends_only_by_staying_away)
{
	static const struct {
		const char *name, *reports;
		size_t episodes;
		int64_t began_s, ended_s; /* of the first in the list; -1 if it goes on */
	} cases[] = {
		{ "it begins when first seen", "..##", 1, 2, -1 },
		{ "it flickers", "#..#.....#....", 1, 0, -1 },
		{ "it ended when it was first missed", "###." TEN, 1, 0, 3 },
		{ "it soon returns", "#" TEN TEN "#", 1, 0, -1 },
		{ "it returns later", "#" TEN TEN TEN TEN TEN TEN "#", 2, 61, -1 },
	};
	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		struct history history = history_of(cases[i].reports);
		const struct episode *first = history.episodes.items;
		int64_t ended_ns =
			cases[i].ended_s < 0 ? 0 : START_NS + cases[i].ended_s * NS_PER_S;
		if (history.episodes.count != cases[i].episodes ||
		    first->began_ns != START_NS + cases[i].began_s * NS_PER_S ||
		    first->ended_ns != ended_ns)
			fail_msg("%s", cases[i].name);
		history_free(&history);
	}
}

TEST(a_loop_s_own_times_stand)
{
	struct history history = history_of("");
	struct frame query = { symbol_of("db"), symbol_of("query") };
	struct finding finding = { .blamed = query,
		                   .place.operation = query,
		                   .group = symbol_of("web GET"),
		                   .began_ns = 5,
		                   .ended_ns = 9 };
	finding_list findings = { .items = &finding, .count = 1 };
	history_update(&history, &findings, START_NS);
	history_update(&history, &findings, 2 * START_NS);
	assert_int_equal(history.episodes.count, 1);
	assert_int_equal(history.episodes.items[0].began_ns, 5);
	assert_int_equal(history.episodes.items[0].ended_ns, 9);
	history_free(&history);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_finding_ends_only_by_staying_away),
		cmocka_unit_test(a_loop_s_own_times_stand),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
