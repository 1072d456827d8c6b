/* Random queries on random executions give the same rows, however they are run. */
#include <stdio.h>

#include "query/evaluate/evaluate.h"
#include "random_execution.h"
#include "random_query.h"
#include "support/unit.h"

#define SEEDS 4000
#define REQUESTS 3

struct trial {
	uint64_t seed;
	struct buffer query;
	struct random_execution requests[REQUESTS];
};

/* So that a test which passes is known to have compared something. */
struct coverage {
	size_t compared, with_tuples;
};

static void trial_make(struct trial *trial, uint64_t seed)
{
	struct dice dice = { seed };
	*trial = (struct trial){ .seed = seed };
	random_query(&dice, &trial->query);
	for (size_t i = 0; i < REQUESTS; i++)
		random_execution_make(&trial->requests[i], &dice, i + 1);
}

static void trial_free(struct trial *trial)
{
	buffer_free(&trial->query);
	for (size_t i = 0; i < REQUESTS; i++)
		random_execution_free(&trial->requests[i]);
}

static struct rig run_advice(const struct trial *trial, enum advice_form form)
{
	struct rig rig = rig_open(trial->query.data, form);
	for (size_t i = 0; i < REQUESTS; i++) {
		random_execution_play(&trial->requests[i], &rig);
		if (i == 1)
			rig_drain(&rig);
	}
	return rig;
}

static bool has_overflow(const char *rows)
{
	return strstr(rows, OVERFLOW_MARK) != NULL;
}

/* Rows may fall short only if they say so. */
static void compare(const struct trial *trial, const char *name, struct rig *rig, const char *want,
                    struct coverage *coverage)
{
	const char *got = rig_rows(rig);
	if (has_overflow(got))
		return;
	coverage->compared++;
	coverage->with_tuples += !table_is_empty(rig->table);
	if (strcmp(got, want) == 0)
		return;

	struct buffer story = { 0 };
	for (size_t i = 0; i < REQUESTS; i++)
		random_execution_describe(&trial->requests[i], &story);
	query_explain(rig->plan, ADVICE_OPTIMISED, &story);
	fprintf(stderr, "%s\n%s\n got: %s\nwant: %s\n", story.data, trial->query.data, got, want);
	fail_msg("seed %llu: %s gives other rows", (unsigned long long)trial->seed, name);
}

static void check_coverage(struct coverage coverage)
{
	print_message("%zu of %d compared, %zu with tuples\n", coverage.compared, SEEDS,
	              coverage.with_tuples);
	assert_in_range(coverage.compared, SEEDS * 95 / 100, SEEDS);
	assert_in_range(coverage.with_tuples, SEEDS / 2, SEEDS);
}

static void evaluate_traces(const struct trial *trial, struct buffer *rows)
{
	struct trace_set set = { 0 };
	struct warnings warnings = { 0 };
	for (size_t i = 0; i < REQUESTS; i++) {
		struct span_batch batch = { 0 };
		vec_for_each(span, &trial->requests[i].batch.spans)
			vec_push(&batch.spans, *span);
		trace_set_add(&set, &batch);
	}
	trace_set_assemble(&set, &warnings);

	struct plan *plan = plan_of(trial->query.data);
	struct table *table = table_new(plan);
	query_evaluate(plan, set.traces.items, set.traces.count, table);
	format_table(table, rows);
	table_free(table);
	plan_free(plan);
	warnings_free(&warnings);
	trace_set_free(&set);
}

TEST(both_forms_agree_with_the_evaluator)
{
	static const char *const names[] = {
		[ADVICE_OPTIMISED] = "optimised advice",
		[ADVICE_PLAIN] = "plain advice",
	};
	struct coverage coverage[ARRAY_LEN(names)] = { 0 };
	for (uint64_t seed = 0; seed < SEEDS; seed++) {
		struct trial trial;
		struct buffer want = { 0 };
		trial_make(&trial, seed);
		evaluate_traces(&trial, &want);
		for (enum advice_form form = 0; form < ARRAY_LEN(names); form++) {
			struct rig rig = run_advice(&trial, form);
			compare(&trial, names[form], &rig, buffer_slice(&want).data,
			        &coverage[form]);
			rig_close(&rig);
		}
		buffer_free(&want);
		trial_free(&trial);
	}
	check_coverage(coverage[ADVICE_OPTIMISED]);
	check_coverage(coverage[ADVICE_PLAIN]);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(both_forms_agree_with_the_evaluator),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
