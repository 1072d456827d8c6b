#include "node/program.h"

#include <poll.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "audit/log.h"
#include "base/buffer.h"
#include "base/clock.h"
#include "node/keeper.h"
#include "node/procfs.h"

#define DEFAULT_GRACE_NS (3 * NS_PER_S)
#define KILL_PATIENCE_NS (5 * NS_PER_S)

struct environment {
	VEC(char *) entries;
	struct buffer preload, sanitizer;
};

/* Puts `entry`, a "NAME=value", in the place of any earlier value. */
static void set_variable(struct environment *environment, const char *entry)
{
	size_t prefix_length = strcspn(entry, "=") + 1;
	size_t kept = 0;
	vec_for_each(known, &environment->entries) {
		if (strncmp(*known, entry, prefix_length) != 0)
			environment->entries.items[kept++] = *known;
	}
	environment->entries.count = kept;
	vec_push(&environment->entries, (char *)entry);
}

static void extend_variable(struct environment *environment, struct buffer *entry, const char *name,
                            const char *item)
{
	const char *value = getenv(name) ?: "";
	buffer_printf(entry, "%s=%s%s%s", name, value, *value ? ":" : "", item);
	set_variable(environment, entry->data);
}

static struct environment environment_for(const struct region *region, const char *library)
{
	struct environment environment = { 0 };
	for (char **entry = environ; entry && *entry; entry++)
		vec_push(&environment.entries, *entry);
	if (region)
		set_variable(&environment, region->variable);
	/* LD_PRELOAD cannot quote; a program that goes without is injected a moment later. */
	if (library && !strpbrk(library, " :$")) {
		extend_variable(&environment, &environment.preload, "LD_PRELOAD", library);
		/* Else a program that was built with AddressSanitizer refuses to start. */
		extend_variable(&environment, &environment.sanitizer, "ASAN_OPTIONS",
		                "verify_asan_link_order=0");
	}
	vec_push(&environment.entries, NULL);
	return environment;
}

static void environment_free(struct environment *environment)
{
	vec_free(&environment->entries);
	buffer_free(&environment->preload);
	buffer_free(&environment->sanitizer);
}

static void signal_descendants(pid_t ancestor, int signal)
{
	pid_list family = { 0 };
	vec_push(&family, ancestor);
	procfs_add_descendants(&family);
	for (size_t i = 1; i < family.count; i++)
		kill(family.items[i], signal);
	vec_free(&family);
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

/* Not its arguments, which may be secret. */
static int log_launch(const struct live_plane_options *options, struct error *err)
{
	struct audit_entry entry;
	if (!audit_begin(&entry, "launch", NULL))
		return 0;
	json_write_string(&entry.json, "program", options->argv[0]);
	json_write_string(&entry.json, "preload", options->native.library);
	audit_end(&entry);
	return audit_check(err);
}

int program_start(struct program *program, const struct live_plane_options *options,
                  const struct region *region, struct error *err)
{
	if (!options->argv || !options->argv[0])
		return error_set(err, -EINVAL, "there is no command to run");
	if (log_launch(options, err))
		return -EIO;

	struct environment environment = environment_for(region, options->native.library);
	struct keeper_command command = { options->argv, environment.entries.items,
		                          region ? region->fd : -1, options->stdout_to_stderr };
	pid_t keeper = keeper_start(&command, &program->reports);
	int code = errno;
	environment_free(&environment);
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
	signal_descendants(program->keeper, SIGKILL);
	if (overdue_ns > KILL_PATIENCE_NS)
		kill(program->keeper, SIGKILL);
}

bool program_wait(struct program *program, int64_t timeout_ns)
{
	struct pollfd reports = { .fd = program->reports, .events = POLLIN };
	struct timespec timeout = { timeout_ns / NS_PER_S, timeout_ns % NS_PER_S };
	while (program->keeper && ppoll(&reports, 1, &timeout, NULL) > 0) {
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
	signal_descendants(program->keeper, SIGTERM);
	signal_descendants(program->keeper, SIGCONT); /* or a stopped one would never see it */
}
