#include "node/program.h"

#include <poll.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/units.h"
#include "node/descendants.h"
#include "node/keeper.h"
#include "node/timebase.h"

#define DEFAULT_GRACE_NS (3 * NS_PER_S)
#define KILL_PATIENCE_NS (5 * NS_PER_S)

/* Ours, with `variable` in place of any earlier value. Released with free(). */
static char **environment_with(const char *variable)
{
	size_t prefix_length = strcspn(variable, "=") + 1;
	VEC(char *) entries = { 0 };
	for (char **entry = environ; entry && *entry; entry++) {
		if (strncmp(*entry, variable, prefix_length) != 0)
			vec_push(&entries, *entry);
	}
	vec_push(&entries, (char *)variable);
	vec_push(&entries, NULL);
	return entries.items;
}

/* False once the keeper has exited. */
static bool read_report(const struct program *program, int *value)
{
	return TEMP_FAILURE_RETRY(read(program->reports, value, sizeof(*value))) == sizeof(*value);
}

static void reap_keeper(struct program *program)
{
	int status = 0;
	TEMP_FAILURE_RETRY(waitpid(program->keeper, &status, 0));
	program->was_abandoned = WIFSIGNALED(status);
	program->keeper = 0;
	close(program->reports);
}

int program_start(struct program *program, const struct live_plane_options *options,
                  const struct region *region, struct error *err)
{
	if (!options->argv || !options->argv[0])
		return error_set(err, -EINVAL, "there is no command to run");

	char **environment = environment_with(region->variable);
	struct keeper_command command = { options->argv, environment, region->fd,
		                          options->stdout_to_stderr };
	pid_t keeper = keeper_start(&command, &program->reports);
	int code = errno;
	free(environment);
	if (keeper > 0) {
		program->keeper = keeper;
		program->grace_ns = options->grace_ns ?: DEFAULT_GRACE_NS;
		if (!read_report(program, &code))
			code = ECHILD;
		if (!code)
			return 0;
		reap_keeper(program);
	}
	return error_set(err, -code, "cannot run %s: %s", options->argv[0], strerror(code));
}

static void note_exit(struct program *program, int status)
{
	int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
	program->exit = (struct program_exit){
		.ended = true,
		.by_itself = !program->stopped_ns,
		.signal = signal,
		.status = signal ? 128 + signal : WEXITSTATUS(status),
	};
}

/* Repeated at every wait, which catches processes that were forked meanwhile. */
static void kill_if_overdue(struct program *program)
{
	int64_t overdue_ns = monotonic_ns() - program->stopped_ns - program->grace_ns;
	if (!program->stopped_ns || overdue_ns < 0)
		return;
	program->was_killed = true;
	descendants_signal(program->keeper, SIGKILL);
	if (overdue_ns > KILL_PATIENCE_NS)
		kill(program->keeper, SIGKILL);
}

bool program_wait(struct program *program, int timeout_ms)
{
	struct pollfd reports = { .fd = program->reports, .events = POLLIN };
	while (program->keeper && poll(&reports, 1, timeout_ms) > 0) {
		int status;
		if (read_report(program, &status))
			note_exit(program, status);
		else
			reap_keeper(program);
	}
	if (program->keeper)
		kill_if_overdue(program);
	return !program->keeper;
}

void program_stop(struct program *program)
{
	if (program->stopped_ns || program_wait(program, 0))
		return;
	program->stopped_ns = monotonic_ns();
	descendants_signal(program->keeper, SIGTERM);
	descendants_signal(program->keeper, SIGCONT); /* or a stopped one would never see it */
}
