#include "analysis/model/change.h"
#include "analysis/model/infer.h"
#include "analysis/model/span_source.h"
#include "base/text.h"
#include "base/units.h"
#include "cli/command.h"
#include "cli/input.h"
#include "cli/output.h"
#include "report/model_render.h"

static int parse_changes(const struct options *options, change_list *changes, struct error *err)
{
	vec_for_each(text, &options->what_ifs) {
		struct change change;
		int rc = change_parse(*text, &change, err);
		if (rc)
			return rc;
		vec_push(changes, change);
	}
	return 0;
}

static int check_flags(const struct options *options, struct error *err)
{
	change_list changes = { 0 };
	int rc = parse_changes(options, &changes, err);
	vec_free(&changes);
	return rc;
}

static int write_model(const struct options *options, const struct model_report *report,
                       const struct warnings *warnings, struct error *err)
{
	struct output output;
	int rc = output_open(&output, options->output, err);
	if (rc)
		return rc;
	if (options->json)
		model_write_json(output.stream, report, warnings);
	else
		model_write_text(output.stream, report);
	return output_close(&output, err);
}

static int explain(const struct options *options, struct input *input,
                   const struct execution_source *source, int64_t clock_error_ns, struct error *err)
{
	struct warnings *warnings = &input->report.warnings;
	struct inference_options inference = { clock_error_ns, options->trace };
	struct model_report report = { 0 };
	progress_stage(input->progress, "learning the model", 0);
	int rc = parse_changes(options, &report.changes, err);
	if (!rc)
		rc = model_infer(source, inference, &report, warnings, err);
	progress_hide(input->progress);
	output_warnings(warnings);
	if (!rc)
		rc = write_model(options, &report, warnings, err);
	model_report_free(&report);
	return rc;
}

static int explain_spans(const struct options *options, struct input *input, struct error *err)
{
	struct span_source spans = { 0 };
	size_t untimed = 0;
	vec_for_each(request, &input->selection.requests)
		untimed += !span_source_add(&spans, request);
	if (untimed)
		warnings_add(&input->report.warnings,
		             "%s request%s left out: the root has no start or no end",
		             count_text(untimed).text, plural(untimed));
	int rc = explain(options, input, &spans.source, 0, err);
	span_source_free(&spans);
	return rc;
}

static int run(const struct options *options, struct error *err)
{
	return input_use(options, explain_spans, err);
}

const struct command command_model = {
	.name = "model",
	.operands = "INPUT...",
	.summary = "Infer what waits for what, and predict what a change would bring",
	.example = "events.csv --what-if 'db:query->done=0.5x'",
	.flag_groups = FLAGS_INPUT | FLAGS_JSON | FLAGS_MODEL | FLAGS_TRACE,
	.check_flags = check_flags,
	.run = run,
};
