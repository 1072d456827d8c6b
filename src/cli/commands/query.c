#include "cli/command.h"
#include "cli/html.h"
#include "cli/live_query.h"
#include "cli/output.h"
#include "cli/query_text.h"
#include "query/compile/compile.h"
#include "query/evaluate/answer.h"
#include "query/evaluate/exports.h"

static int check_flags(const struct options *options, struct error *err)
{
	if (options->inputs.count < 2 && !options->explain && !options_are_live(options))
		return error_set(err, -EINVAL,
		                 "query needs an input after its text (a file, a folder or -), "
		                 "or --pid, or -- COMMAND");
	if (options->explain && options->html)
		return error_set(err, -EINVAL,
		                 "--explain runs nothing, so there is no --html of it");
	if (options->json && options->has_row_format && options->row_format != ROWS_JSON)
		return error_set(err, -EINVAL, "--json and --format %s disagree",
		                 row_format_name(options->row_format));
	return 0;
}

static int write_result(const struct options *options, const struct query_result *result,
                        struct error *err)
{
	output_warnings(&result->warnings);
	struct output output;
	int rc = output_open(&output, options->output, err);
	if (rc)
		return rc;
	query_write(output.stream, result, options->json ? ROWS_JSON : options->row_format);
	return output_close(&output, err);
}

static int evaluate(const struct options *options, const struct plan *plan, struct input *input,
                    struct error *err)
{
	progress_stage(input->progress, "running the query", 0);
	struct query_result result = query_answer(plan, &input->selection, TABLE_GROUPS_MAX);
	progress_hide(input->progress);

	warnings_add_all(&result.warnings, &input->report.warnings);
	struct dossier_material material = html_material_of(input);
	material.rows = &result;
	int rc = write_result(options, &result, err) ?: html_write(options, material, err);
	query_result_free(&result);
	return rc;
}

static int explain(const struct options *options, const struct plan *plan, struct error *err)
{
	output_warnings(&plan->warnings);
	struct output output;
	int rc = output_open(&output, options->output, err);
	if (rc)
		return rc;
	struct buffer listing = { 0 };
	query_explain(plan, ADVICE_OPTIMISED, &listing);
	if (options->json || options->row_format == ROWS_JSON)
		query_write_advice_json(output.stream, buffer_slice(&listing), &plan->warnings);
	else
		fputs(buffer_slice(&listing).data, output.stream);
	buffer_free(&listing);
	return output_close(&output, err);
}

static int explain_on_trust(const struct options *options, struct error *err)
{
	struct plan *plan = NULL;
	int rc = query_text_plan(options->query, NULL, &plan);
	if (!rc)
		rc = explain(options, plan, err);
	plan_free(plan);
	return rc;
}

/* Names are held against all traces, so that flags which choose none of a point are no mistake. */
static int run_on_input(const struct options *options, struct input *input, struct error *err)
{
	struct catalogue catalogue = { 0 };
	catalogue_add_traces(&catalogue, input->set.traces.items, input->set.traces.count);
	struct plan *plan = NULL;
	int rc = query_text_plan(options->query, &catalogue, &plan);
	catalogue_free(&catalogue);
	if (rc || options->explain)
		output_warnings(&input->report.warnings);
	if (!rc && options->explain)
		plan_warn_of_late_fields(plan);
	if (!rc)
		rc = options->explain ? explain(options, plan, err)
		                      : evaluate(options, plan, input, err);
	plan_free(plan);
	return rc;
}

static int run(const struct options *options, struct error *err)
{
	if (options_are_live(options) && !options->explain)
		return live_query_stream(options, err);
	struct query_text query;
	struct options rest = *options;
	rest.query = &query;
	rest.inputs = (string_list){ .items = options->inputs.items + 1,
		                     .count = options->inputs.count - 1 };
	int rc = query_text_load(&query, options->inputs.items[0], err);
	if (!rc)
		rc = rest.inputs.count ? input_use(&rest, run_on_input, err)
		                       : explain_on_trust(&rest, err);
	query_text_free(&query);
	return rc;
}

const struct command command_query = {
	.name = "query",
	.operands = "TEXT|@FILE (INPUT... | --pid PID | -- COMMAND...)",
	.summary = "Ask a causal question, in the language of Pivot Tracing",
	.example = "'From r In read Join c In First(request) On c -> r\n"
		   "    GroupBy c.procName Select c.procName, SUM(r.bytes)' traces/",
	.flag_groups = FLAGS_INPUT | FLAGS_JSON | FLAGS_TRACE | FLAGS_QUERY | FLAGS_PROCESSES |
	               FLAGS_LIVE_INPUT,
	.check_flags = check_flags,
	.run = run,
};
