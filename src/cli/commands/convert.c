#include <unistd.h>

#include "cli/command.h"
#include "cli/input.h"
#include "cli/output.h"

static int convert(const struct options *options, struct input *input, struct error *err)
{
	output_warnings(&input->report.warnings);
	struct output output;
	int rc = output_open(&output, options->output, err);
	if (rc)
		return rc;
	options->writer->write(output.stream, input->selection.requests.items,
	                       input->selection.requests.count);
	return output_close(&output, err);
}

static int run(const struct options *options, struct error *err)
{
	bool to_standard_output = !options->output || strcmp(options->output, "-") == 0;
	if (options->writer->binary && to_standard_output && isatty(STDOUT_FILENO))
		return error_set(err, -EINVAL, "%s is binary, and not for a terminal; use -o FILE",
		                 options->writer->name);
	return input_use(options, convert, err);
}

const struct command command_convert = {
	.name = "convert",
	.operands = "INPUT... --to FORMAT",
	.summary = "Write traces in another tool's format",
	.example = "zipkin.json --to perfetto -o timeline.json",
	.flag_groups = FLAGS_INPUT | FLAGS_TRACE | FLAGS_CONVERT,
	.run = run,
};
