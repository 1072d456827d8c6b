#include <limits.h>

#include "cli/live.h"

static int parse_pid(const char *text, pid_t *out, struct error *err)
{
	int64_t number = 0;
	if (!slice_to_int(slice_of(text), &number) || number <= 0 || number > INT_MAX)
		return error_set(err, -EINVAL, "'%s' is not a process id; pgrep finds one by name",
		                 text);
	*out = (pid_t)number;
	return 0;
}

static int check(const struct options *options, struct error *err)
{
	if (!options->inputs.count)
		return error_set(err, -EINVAL, "attach needs the id of a process");
	int rc = 0;
	for (size_t i = 0; !rc && i < options->inputs.count; i++)
		rc = parse_pid(options->inputs.items[i], &(pid_t){ 0 }, err);
	return rc;
}

static int run(const struct options *options, struct error *err)
{
	pid_t *pids = NEW(pid_t, options->inputs.count);
	for (size_t i = 0; i < options->inputs.count; i++)
		parse_pid(options->inputs.items[i], &pids[i], err);
	int status = live_diagnose(options, pids, options->inputs.count, err);
	free(pids);
	return status;
}

const struct command command_attach = {
	.name = "attach",
	.operands = "PID...",
	.summary = "Do the same in running processes, and then restore their code",
	.example = "--duration 30s $(pgrep -o nginx) --spread-to 'shop-*'",
	.flag_groups = FLAGS_JSON | FLAGS_DIAGNOSIS | FLAGS_LOOP | FLAGS_LIVE,
	.check_operands = check,
	.run = run,
};
