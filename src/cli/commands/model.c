#include "cli/command.h"

static int run(const struct options *options, struct error *err)
{
	(void)options;
	return error_set(err, -ENOSYS, "model is not built yet");
}

const struct command command_model = {
	.name = "model",
	.operands = "INPUT...",
	.summary = "Infer what waits for what, and predict what a change would bring",
	.example = "events.csv --what-if 'db:query->done=0.5x'",
	.flag_groups = FLAGS_INPUT | FLAGS_JSON | FLAGS_MODEL,
	.run = run,
};
