#include "cli/input.h"

#include "base/units.h"
#include "cli/html.h"
#include "cli/output.h"
#include "client/url.h"
#include "fetch/fetch.h"
#include "trace/detachment.h"

static int keep_one_trace(struct trace_set *set, const char *id_text, struct error *err)
{
	struct trace_id id = trace_id_parse(slice_of(id_text));
	vec_for_each(trace, &set->traces) {
		if (trace_id_equals(trace->spans[0].trace, id)) {
			set->traces.items[0] = *trace;
			set->traces.count = 1;
			return 0;
		}
	}
	return error_set(err, -ENOENT, "no trace %s among the %s in the input", id_text,
	                 count_text(set->traces.count).text);
}

struct read_options input_read_options(const struct options *options, struct progress *progress,
                                       struct skew *skew)
{
	return (struct read_options){
		.keep_extras = options->writer || options->html,
		.keep_forks = options->query != NULL,
		.columns = options->columns.items,
		.column_count = options->columns.count,
		.progress = progress,
		.start_event = options->start_event,
		.end_event = options->end_event,
		.operation = options->selector.operation,
		.log_pattern = options->log_pattern,
		.skew = options->no_skew_correction ? NULL : skew,
	};
}

int input_read(const struct options *options, const string_list *inputs,
               const struct selector *selector, const struct read_options *reading,
               struct trace_set *set, struct warnings *warnings, struct error *err)
{
	struct fetch_options fetching = {
		.selector = selector,
		.headers = options->headers.items,
		.header_count = options->headers.count,
		.token = getenv("PYTHIA_TOKEN"),
		.ca_file = options->ca_file,
		.max_traces = options->max_traces,
	};
	return fetch_read(inputs->items, inputs->count, &fetching, reading, set, warnings, err);
}

const char *input_public_name(const char *argument, struct arena *arena)
{
	if (!url_is_http(argument))
		return arena_string(arena, slice_of(argument));
	struct buffer text = { 0 };
	url_append_public(&text, argument);
	const char *name = arena_string(arena, buffer_slice(&text));
	buffer_free(&text);
	return name;
}

static void correct_clocks(struct trace_set *set, const struct options *options, struct skew *out)
{
	if (!options->no_skew_correction)
		traces_correct(set->traces.items, set->traces.count, out);
}

static int load(struct input *input, const struct options *options, struct error *err)
{
	struct trace_set *set = &input->set;
	struct report *report = &input->report;
	struct read_options reading = input_read_options(options, input->progress, &report->skew);
	reading.events = &report->events;
	int rc = input_read(options, &options->inputs, &options->selector, &reading, set,
	                    &report->warnings, err);
	if (rc)
		return rc;

	progress_stage(input->progress, "assembling traces", 0);
	trace_set_assemble(set, &report->warnings);
	report->trace_count = set->traces.count;
	report->span_count = set->record_count;
	correct_clocks(set, options, &report->skew);
	if (options->trace && keep_one_trace(set, options->trace, err))
		return -ENOENT;

	selection_make(&input->selection, &options->selector, set->traces.items, set->traces.count);
	selection_warn(&input->selection, &report->warnings);
	progress_hide(input->progress);
	return 0;
}

int input_open(struct input *input, const struct options *options, struct error *err)
{
	*input = (struct input){ .config = config_default(), .progress = progress_new() };
	return options->config ? config_load(&input->config, options->config, err) : 0;
}

void input_close(struct input *input)
{
	progress_free(input->progress);
	report_free(&input->report);
	selection_free(&input->selection);
	trace_set_free(&input->set);
	config_free(&input->config);
}

int input_use(const struct options *options,
              int (*use)(const struct options *options, struct input *input, struct error *err),
              struct error *err)
{
	struct input input;
	int rc = input_open(&input, options, err) ?: load(&input, options, err);
	if (rc) {
		progress_hide(input.progress);
		output_warnings(&input.report.warnings);
	} else {
		rc = use(options, &input, err);
	}
	input_close(&input);
	return rc;
}

int input_conclude(const struct options *options, const struct input *input, struct error *err)
{
	struct output output;
	int rc = output_open(&output, options->output, err);
	int status = rc ?: output_report(&output, options, &input->report, err);
	if (status < 0)
		return status;
	struct dossier_material material = html_material_of(input);
	material.is_diagnosed = true;
	return html_write(options, material, err) ?: status;
}

int second_input_load(struct second_input *second, struct input *first,
                      const struct options *options, struct error *err)
{
	struct trace_set *set = &second->set;
	struct warnings warnings = { 0 };
	struct read_options reading = input_read_options(options, first->progress, &second->skew);
	int rc = input_read(options, &second->paths, &second->selector, &reading, set, &warnings,
	                    err);
	if (!rc) {
		trace_set_assemble(set, &warnings);
		correct_clocks(set, options, &second->skew);
		selection_make(&second->selection, &second->selector, set->traces.items,
		               set->traces.count);
		selection_warn(&second->selection, &warnings);
	}
	progress_hide(first->progress);
	first->baseline = &second->selection;

	vec_for_each(text, &warnings.texts)
		warnings_add(&first->report.warnings, "%s: %s", second->label, *text);
	first->report.warnings.omitted += warnings.omitted;
	warnings_free(&warnings);
	return rc ? error_wrap(err, rc, "%s", second->label) : 0;
}

void second_input_free(struct second_input *second)
{
	selection_free(&second->selection);
	skew_free(&second->skew);
	trace_set_free(&second->set);
}
