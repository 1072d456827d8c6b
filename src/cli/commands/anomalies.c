#include "analysis/anomalies/anomalies.h"
#include "cli/command.h"
#include "cli/input.h"
#include "cli/output.h"
#include "formats/read.h"
#include "trace/detachment.h"

struct known_good {
	struct trace_set set;
	struct selection selection;
	struct warnings warnings;
};

/* Its requests have the same roots as the others, but may be from any time and place. */
static int load_good(struct known_good *good, const struct options *options,
                     struct progress *progress, struct error *err)
{
	struct trace_set *set = &good->set;
	struct read_options reading = input_read_options(options, progress);
	int rc = formats_read(options->good.items, options->good.count, &reading, set,
	                      &good->warnings, err);
	if (rc)
		return error_wrap(err, rc, "--good");

	trace_set_assemble(set, &good->warnings);
	if (!options->no_skew_correction) {
		struct skew skew = { 0 };
		skew_correct(set->traces.items, set->traces.count, &skew);
		skew_free(&skew);
		detachment_infer(set->traces.items, set->traces.count);
	}
	struct selector roots = { .service = options->selector.service,
		                  .operation = options->selector.operation };
	selection_make(&good->selection, &roots, set->traces.items, set->traces.count);
	if (!good->selection.requests.count)
		warnings_add(&good->warnings, "there are no requests to compare with");
	return 0;
}

#define PASSING_FLAGS (SPAN_SEARCHED | SPAN_KERNEL)

static bool is_always_recorded(void *context, const struct span *span,
                               const struct attribute *attribute)
{
	(void)context;
	return attribute || !(span->flags & PASSING_FLAGS);
}

/* The few flows that were recorded during a search would all seem to take paths of their own. */
static void hide_searched_spans(struct selection *selection)
{
	vec_for_each(request, &selection->requests) {
		bool has_any = false;
		for (uint32_t i = 0; i < request->span_count; i++)
			has_any |= request->spans[i].flags & PASSING_FLAGS;
		if (has_any)
			*request = trace_view(request, is_always_recorded, NULL, &selection->arena);
	}
}

static int rank(const struct options *options, struct input *input, struct error *err)
{
	struct known_good good = { 0 };
	int rc = options->good.count ? load_good(&good, options, input->progress, err) : 0;
	vec_for_each(text, &good.warnings.texts)
		warnings_add(&input->report.warnings, "--good: %s", *text);
	if (!rc) {
		progress_stage(input->progress, "comparing flows", 0);
		hide_searched_spans(&input->selection);
		hide_searched_spans(&good.selection);
		anomalies_find(&input->selection, &good.selection, &input->config, &input->report);
	}
	progress_hide(input->progress);
	warnings_free(&good.warnings);
	selection_free(&good.selection);
	trace_set_free(&good.set);
	if (rc) {
		output_warnings(&input->report.warnings);
		return rc;
	}

	struct output output;
	rc = output_open(&output, options->output, err);
	return rc ? rc : output_report(&output, options, &input->report, err);
}

static int run(const struct options *options, struct error *err)
{
	return input_use(options, rank, err);
}

const struct command command_anomalies = {
	.name = "anomalies",
	.operands = "INPUT...",
	.summary = "Rank unusual requests, and name the function that sets each apart",
	.example = "today.jsonl --good yesterday.jsonl",
	.flag_groups = FLAGS_INPUT | FLAGS_JSON | FLAGS_DIAGNOSIS | FLAGS_ANOMALIES,
	.run = run,
};
