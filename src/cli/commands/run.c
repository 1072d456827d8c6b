#include "cli/live.h"

static int run(const struct options *options, struct error *err)
{
	return live_diagnose(options, NULL, 0, err);
}

const struct command command_run = {
	.name = "run",
	.operands = "-- COMMAND...",
	.summary = "Start a program, and instrument it until the cause is found",
	.example = "--duration 30s -- ./server --port 8080",
	.flag_groups = FLAGS_JSON | FLAGS_DIAGNOSIS | FLAGS_LOOP | FLAGS_LIVE,
	.operands_end_flags = true,
	.run = run,
};
