#include "analysis/anomalies/anomalies.h"
#include "cli/command.h"
#include "cli/input.h"
#include "cli/output.h"

/* Its requests have the same roots as the others, but may be from any time and place. */
static int load_good(struct second_input *good, const struct options *options, struct input *input,
                     struct error *err)
{
	*good = (struct second_input){
		.label = "--good",
		.paths = options->good,
		.selector = { .service = options->selector.service,
		              .operation = options->selector.operation },
	};
	int rc = second_input_load(good, input, options, err);
	if (!rc && !good->selection.requests.count)
		warnings_add(&input->report.warnings,
		             "--good: there are no requests to compare with");
	return rc;
}

static int rank(const struct options *options, struct input *input, struct error *err)
{
	struct second_input good = { 0 };
	int rc = options->good.count ? load_good(&good, options, input, err) : 0;
	if (!rc) {
		progress_stage(input->progress, "comparing flows", 0);
		anomalies_find_in_recording(&input->selection, &good.selection, &input->config,
		                            &input->report);
	}
	progress_hide(input->progress);
	if (rc)
		output_warnings(&input->report.warnings);
	else
		rc = input_conclude(options, input, err);
	second_input_free(&good);
	return rc;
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
