#include "analysis/variance/diagnose.h"
#include "cli/command.h"
#include "cli/input.h"

static int analyze(const struct options *options, struct input *input, struct error *err)
{
	progress_stage(input->progress, "analysing", 0);
	diagnose_traces(input->selection.requests.items, input->selection.requests.count,
	                &input->config, &input->report);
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
