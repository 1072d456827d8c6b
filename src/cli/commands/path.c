#include "cli/command.h"
#include "cli/html.h"
#include "cli/output.h"
#include "report/render.h"

static int write_paths(const struct options *options, struct input *input, struct error *err)
{
	const struct trace *requests = input->selection.requests.items;
	size_t count = input->selection.requests.count;
	output_warnings(&input->report.warnings);

	struct output output;
	int rc = output_open(&output, options->output, err);
	if (rc)
		return rc;
	if (options->json)
		paths_write_json(output.stream, requests, count, &input->report.warnings);
	else
		paths_write_text(output.stream, requests, count);
	return output_close(&output, err) ?: html_write(options, html_material_of(input), err);
}

static int run(const struct options *options, struct error *err)
{
	return input_use(options, write_paths, err);
}

const struct command command_path = {
	.name = "path",
	.operands = "INPUT...",
	.summary = "Show the critical path of each request",
	.example = "traces/ --trace 4bf92f3577b34da6",
	.flag_groups = FLAGS_INPUT | FLAGS_JSON | FLAGS_TRACE,
	.run = run,
};
