#include "cli/command.h"

static int run(const struct options *options, struct error *err)
{
	(void)options;
	return error_set(err, -ENOSYS, "compare is not built yet");
}

const struct command command_compare = {
	.name = "compare",
	.operands = "BEFORE AFTER | INPUT...",
	.summary = "Find what differs between two versions, two periods, or fast and slow requests",
	.example = "main.jsonl branch.jsonl --fail-on-finding",
	.flag_groups = FLAGS_INPUT | FLAGS_JSON | FLAGS_DIAGNOSIS | FLAGS_COMPARE,
	.run = run,
};
