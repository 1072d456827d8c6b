#include "analysis/model/change.h"
#include "analysis/model/infer.h"
#include "analysis/model/period.h"
#include "analysis/model/span_source.h"
#include "base/units.h"
#include "cli/command.h"
#include "cli/html.h"
#include "cli/input.h"
#include "cli/output.h"
#include "report/model_render.h"
#include "trace/detachment.h"

static int parse_changes(const struct options *options, change_list *changes, struct error *err)
{
	return changes_parse(options->what_ifs.items, options->what_ifs.count, changes, err);
}

static int check_flags(const struct options *options, struct error *err)
{
	change_list changes = { 0 };
	int rc = parse_changes(options, &changes, err);
	vec_free(&changes);
	return rc;
}

static int write_model(const struct options *options, const struct model_report *report,
                       const struct report *reading, struct error *err)
{
	struct output output;
	int rc = output_open(&output, options->output, err);
	if (rc)
		return rc;
	if (options->json)
		model_write_json(output.stream, report, &reading->skew, &reading->warnings);
	else
		model_write_text(output.stream, report, &reading->skew);
	return output_close(&output, err);
}

static int write_page(const struct options *options, const struct input *input,
                      const struct model_report *model, struct error *err)
{
	struct dossier_material material = html_material_of(input);
	material.model = model;
	material.model_warnings = &input->report.warnings;
	struct report of_log = { 0 };
	if (!input->selection.requests.count) {
		warnings_add(&of_log.warnings,
		             "this report is of an event log, and holds only its model; for "
		             "findings and traces, give the log to `pythia analyze --html`");
		material.report = &of_log;
		material.is_diagnosed = true;
	}
	int rc = html_write(options, material, err);
	report_free(&of_log);
	return rc;
}

static int explain(const struct options *options, struct input *input,
                   const struct execution_source *source, int64_t clock_error_ns, struct error *err)
{
	struct warnings *warnings = &input->report.warnings;
	struct inference_options inference = { clock_error_ns, options->trace,
		                               .wants_grid = options->html != NULL };
	struct model_report report = { 0 };
	progress_stage(input->progress, "learning the model", 0);
	int rc = parse_changes(options, &report.changes, err);
	if (!rc)
		rc = model_infer(source, inference, &report, warnings, err);
	progress_hide(input->progress);
	rc = rc ?: write_model(options, &report, &input->report, err);
	rc = rc ?: write_page(options, input, &report, err);
	model_report_free(&report);
	return rc;
}

static int explain_spans(const struct options *options, struct input *input, struct error *err)
{
	struct trace_set *set = &input->set;
	struct warnings *warnings = &input->report.warnings;
	trace_set_assemble(set, warnings);
	input->report.trace_count = set->traces.count;
	input->report.span_count = set->record_count;
	if (!options->no_skew_correction)
		traces_correct(set->traces.items, set->traces.count, &input->report.skew);
	selection_make(&input->selection, &options->selector, set->traces.items, set->traces.count);
	if (set->traces.count && !input->selection.requests.count)
		return error_set(err, -ENODATA, "the flags choose none of the %s traces",
		                 count_text(set->traces.count).text);

	struct span_source spans = { 0 };
	span_source_add_all(&spans, &input->selection, warnings);
	int rc = explain(options, input, &spans.source, 0, err);
	span_source_free(&spans);
	return rc;
}

static int explain_log(const struct options *options, struct input *input,
                       const struct event_log *log, struct error *err)
{
	const struct selector *selector = &options->selector;
	if (input->set.record_count)
		return error_set(
			err, -EINVAL,
			"the input has both event logs and spans; a model is of one or the other");
	if (selector->group || selector->service || selector->operation ||
	    selector->conditions.count)
		return error_set(err, -EINVAL,
		                 "--group, --service, --operation and --where choose among spans, "
		                 "and this is an event log");

	struct execution_source whole = event_log_source(log);
	struct period period;
	period_make(&period, &whole, selector->since_ns, selector->until_ns);
	int rc = period.source.request_count
	                 ? explain(options, input, &period.source, event_log_clock_error_ns(log),
	                           err)
	                 : error_set(err, -ENODATA, "no request is between --since and --until");
	period_free(&period);
	return rc;
}

/* Unlike input_use(), this keeps an event log as it is, and all traces under --trace. */
static int run(const struct options *options, struct error *err)
{
	struct input input;
	int rc = input_open(&input, options, err);
	struct read_options reading =
		input_read_options(options, input.progress, &input.report.skew);
	reading.log = event_log_new();
	if (!rc)
		rc = input_read(options, &options->inputs, &options->selector, &reading, &input.set,
		                &input.report.warnings, err);
	if (!rc)
		rc = event_log_request_count(reading.log)
		             ? explain_log(options, &input, reading.log, err)
		             : explain_spans(options, &input, err);
	progress_hide(input.progress);
	output_warnings(&input.report.warnings);

	event_log_free(reading.log);
	input_close(&input);
	return rc;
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
