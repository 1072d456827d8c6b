/* The text of a query: planned, evaluated on a trace, compiled, verified and run. */
#include "query/query.h"
#include "advice/random_execution.h"
#include "fuzz/target.h"
#include "query/evaluate/evaluate.h"
#include "query/evaluate/exports.h"

#define EXECUTION_SEED 7

static void check_error(const struct query_error *err, const char *text)
{
	assert(err->cause.message[0]);
	assert(err->place.start <= err->place.end && err->place.end <= strlen(text));
	struct buffer message = { 0 };
	FILE *out = buffer_open(&message);
	query_error_write(out, err, "query", text);
	fclose(out);
	buffer_free(&message);
}

static struct trace_set assemble(const struct random_execution *execution)
{
	struct span_batch batch = { 0 };
	vec_for_each(span, &execution->batch.spans)
		vec_push(&batch.spans, *span);
	struct trace_set set = { 0 };
	struct warnings warnings = { 0 };
	trace_set_add(&set, &batch);
	trace_set_assemble(&set, &warnings);
	warnings_free(&warnings);
	return set;
}

static void plan_with_catalogue(const char *text, const struct trace_set *set)
{
	struct catalogue catalogue = { 0 };
	catalogue_add_traces(&catalogue, set->traces.items, set->traces.count);
	struct plan *plan = NULL;
	struct query_error err;
	if (query_plan(text, &catalogue, &plan, &err))
		check_error(&err, text);
	plan_free(plan);
	catalogue_free(&catalogue);
}

static void check_table(const struct plan *plan, const struct table *table)
{
	struct query_result result = table_result(table);
	assert(result.column_count == plan->column_count);
	assert(result.row_count - (result.overflow > 0) <= plan->limit);
	assert(!result.overflow || result.warnings.texts.count);
	query_result_free(&result);
}

/* Whatever compiles must verify, and its tally must be understood. */
static void run_advice(struct plan *plan, enum advice_form form,
                       const struct random_execution *execution)
{
	static struct advice_set set;
	static struct advice_machine machine;
	static struct tally tally;
	struct rig rig = { plan, { .query = 1 }, &set, &machine, &tally, .table = table_new(plan) };
	struct error err;
	set.count = 0;
	query_explain(plan, form, &rig.text);
	if (!query_compile(plan, form, rig.label, &set, &err)) {
		assert(advice_set_verify(&set));
		random_execution_play(execution, &rig);
		const char *rows = rig_rows(&rig);
		assert(!strstr(rows, "has overwritten its groups"));
		check_table(plan, rig.table);
	}
	table_free(rig.table);
	buffer_free(&rig.text);
}

bool fuzz_query(struct slice input)
{
	static struct random_execution execution;
	static struct trace_set set;
	if (!set.traces.count) {
		random_execution_make(&execution, &(struct dice){ EXECUTION_SEED }, 1);
		set = assemble(&execution);
	}

	char *text = fuzz_string(input);
	struct plan *plan = NULL;
	struct query_error err;
	bool is_sound = !query_plan(text, NULL, &plan, &err);
	if (is_sound) {
		plan_with_catalogue(text, &set);
		struct table *table = table_new(plan);
		query_evaluate(plan, set.traces.items, set.traces.count, table);
		check_table(plan, table);
		table_free(table);
		run_advice(plan, ADVICE_OPTIMISED, &execution);
		run_advice(plan, ADVICE_PLAIN, &execution);
	} else {
		check_error(&err, text);
	}
	plan_free(plan);
	free(text);
	return is_sound;
}
