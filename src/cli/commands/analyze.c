#include "analysis/variance/diagnose.h"
#include "base/text.h"
#include "base/units.h"
#include "cli/command.h"
#include "cli/input.h"

static bool has_searched_spans(const struct trace *request)
{
	for (uint32_t i = 0; i < request->span_count; i++) {
		if (request->spans[i].flags & SPAN_SEARCHED)
			return true;
	}
	return false;
}

/* Hiding them would hide what the search has found. */
static void warn_of_searched_spans(const struct selection *selection, struct warnings *warnings)
{
	size_t count = 0;
	vec_for_each(request, &selection->requests)
		count += has_searched_spans(request);
	if (count)
		warnings_add(
			warnings,
			"%s request%s recorded while a search had further points on. Where those "
			"were off, their time counts as their callers' own, so trust the search's "
			"report over this one; --probe keeps points on throughout",
			count_text(count).text, plural_was(count));
}

static int analyze(const struct options *options, struct input *input, struct error *err)
{
	progress_stage(input->progress, "analysing", 0);
	diagnose_traces(input->selection.requests.items, input->selection.requests.count,
	                &input->config, &input->report);
	if (input->report.findings.count)
		warn_of_searched_spans(&input->selection, &input->report.warnings);
	progress_hide(input->progress);
	return input_conclude(options, input, err);
}

static int run(const struct options *options, struct error *err)
{
	return input_use(options, analyze, err);
}

const struct command command_analyze = {
	.name = "analyze",
	.operands = "INPUT...",
	.summary = "Find out from recorded traces why some requests are slow",
	.example = "traces.json.gz --operation 'GET /checkout'",
	.flag_groups = FLAGS_INPUT | FLAGS_JSON | FLAGS_DIAGNOSIS,
	.run = run,
};
