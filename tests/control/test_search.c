#include "control/fixture.h"
#include "control/search/strategy.h"
#include "support/unit.h"

struct row {
	const char *name, *strategy;
	const char *request, *view;
	const char *stack; /* of the finding */
	char companion;
	const char *want;
};

static const struct strategy *strategy_named(const char *name)
{
	size_t index = 0;
	while (strcmp(strategy_at(index)->name, name) != 0)
		index++;
	return strategy_at(index);
}

static struct finding finding_of(const struct row *row)
{
	struct finding finding = { .companion_count = row->companion != 0 };
	for (const char *letter = row->stack; *letter; letter++)
		finding.stack[finding.stack_count++] = fixture_frame(*letter);
	finding.place.operation = finding.stack[finding.stack_count - 1];
	if (row->companion)
		finding.companions[0].place.operation = fixture_frame(row->companion);
	return finding;
}

static void check(const struct row *row)
{
	struct arena arena = { 0 };
	struct points points = fixture_points("abcdefghijklmnopqrstuvwxyz");
	struct trace request = fixture_trace(row->request, &arena);
	struct context_tree tree = { 0 };
	context_tree_learn(&tree, &points, &request);

	point_set view = fixture_set(&points, row->view);
	struct finding finding = finding_of(row);
	struct surroundings surroundings = surroundings_of(&finding, &tree, &points, &view);
	point_set chosen = strategy_named(row->strategy)->choose(&surroundings);
	char letters[32] = "";
	for (size_t i = 0; i < chosen.count; i++)
		letters[i] = points.all.items[chosen.items[i]].point.name->text[0];
	if (strcmp(letters, row->want) != 0)
		fail_msg("%s: %s, not %s", row->name, letters, row->want);

	vec_free(&chosen);
	vec_free(&view);
	surroundings_free(&surroundings);
	context_tree_free(&tree);
	points_free(&points);
	arena_free(&arena);
}

TEST(strategies_choose_beneath_the_finding)
{
	static const struct row rows[] = {
		{ "children", "hierarchical", "a(b(c)d)", "", "a", 0, "bd" },
		{ "not past a visible call", "auto", "a(b(c)d(e))", "b", "a", 0, "de" },
		{ "half-way down", "binary", "a(b(c(d(e(f)))))", "", "a", 0, "d" },
		{ "a common callee", "covariance", "a(b(d(z)e)c(f(z)))", "bc", "ab", 'c', "z" },
		{ "no companion", "covariance", "a(b(d(z)e)c(f(z)))", "bc", "ab", 0, "de" },
		{ "whole levels", "auto", "a(b(c(defghijklmnopqrstuvwxyz)))", "", "a", 0, "bc" },
	};
	for (size_t i = 0; i < ARRAY_LEN(rows); i++)
		check(&rows[i]);
}

TEST(the_nearest_context_is_searched)
{
	static const struct row rows[] = {
		{ "an exact match", "auto", "a(b(x(d))c(x(e)))", "bcx", "acx", 0, "e" },
		{ "an unseen caller", "auto", "a(b(x(d))c(x(e)))", "bcqx", "acqx", 0, "e" },
		{ "hidden callers tie", "auto", "a(b(x(d))c(x(e)))", "x", "ax", 0, "de" },
	};
	for (size_t i = 0; i < ARRAY_LEN(rows); i++)
		check(&rows[i]);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(strategies_choose_beneath_the_finding),
		cmocka_unit_test(the_nearest_context_is_searched),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
