#include "report/points.h"

#include "cli/command.h"
#include "cli/input.h"
#include "cli/output.h"
#include "query/evaluate/exports.h"

static int write_points(const struct options *options, struct catalogue *catalogue,
                        const struct warnings *warnings, struct error *err)
{
	output_warnings(warnings);
	struct output output;
	int rc = output_open(&output, options->output, err);
	if (rc)
		return rc;
	catalogue_sort(catalogue);
	if (options->json)
		points_write_json(output.stream, catalogue, warnings);
	else
		points_write_text(output.stream, catalogue);
	return output_close(&output, err);
}

static int list_recorded(const struct options *options, struct input *input, struct error *err)
{
	struct catalogue catalogue = { 0 };
	catalogue_add_traces(&catalogue, input->selection.requests.items,
	                     input->selection.requests.count);
	int rc = write_points(options, &catalogue, &input->report.warnings, err);
	catalogue_free(&catalogue);
	return rc;
}

static int run(const struct options *options, struct error *err)
{
	return input_use(options, list_recorded, err);
}

const struct command command_points = {
	.name = "points",
	.operands = "INPUT...",
	.summary = "List the trace points that a query can name, and what they export",
	.example = "traces/ --service mysql",
	.flag_groups = FLAGS_INPUT | FLAGS_JSON | FLAGS_TRACE,
	.run = run,
};
