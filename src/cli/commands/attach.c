#include "cli/live.h"
#include "cli/ui.h"

static int check(const struct options *options, struct error *err)
{
	if (!options->pids.count)
		return error_set(err, -EINVAL, "attach needs the id of a process");
	return 0;
}

const struct command command_attach = {
	.name = "attach",
	.operands = "PID...",
	.summary = "Do the same in running processes, and then restore their code",
	.example = "--duration 30s $(pgrep -o nginx) --spread-to 'shop-*'",
	.flag_groups = FLAGS_JSON | FLAGS_DIAGNOSIS | FLAGS_LOOP | FLAGS_LIVE | FLAGS_PROCESSES,
	.operands_are_pids = true,
	.check_operands = check,
	.check_flags = ui_check_flags,
	.run = live_diagnose,
};
