#include "cli/live.h"
#include "cli/ui.h"

const struct command command_run = {
	.name = "run",
	.operands = "-- COMMAND...",
	.summary = "Start a program, and instrument it until the cause is found",
	.example = "--duration 30s -- ./server --port 8080",
	.flag_groups = FLAGS_JSON | FLAGS_DIAGNOSIS | FLAGS_LOOP | FLAGS_LIVE | FLAGS_PROCESSES,
	.operands_end_flags = true,
	.check_flags = ui_check_flags,
	.run = live_diagnose,
};
