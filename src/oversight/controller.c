#include "oversight/controller.h"

#include <signal.h>

#include "inject/proc.h"
#include "node/procfs.h"
#include "wire/region.h"

struct signature {
	uint64_t pid_namespace, start_ticks;
	pid_t pid;
};

const char *controller_state_name(enum controller_state state)
{
	static const char *const names[] = {
		[CONTROLLER_NONE] = "none",       [CONTROLLER_RUNNING] = "running",
		[CONTROLLER_STOPPED] = "stopped", [CONTROLLER_FINISHED] = "finished",
		[CONTROLLER_GONE] = "gone",
	};
	return names[state];
}

static bool parse(struct slice text, struct signature *out)
{
	int64_t pid_namespace, pid, start_ticks;
	if (!slice_to_int(slice_cut(&text, ':'), &pid_namespace) ||
	    !slice_to_int(slice_cut(&text, ':'), &pid) || !slice_to_int(text, &start_ticks) ||
	    pid <= 0 || pid > INT32_MAX)
		return false;
	*out = (struct signature){ pid_namespace, start_ticks, (pid_t)pid };
	return true;
}

static bool is_signer(pid_t pid, struct signature signature)
{
	struct proc_stat stat;
	return proc_stat(pid, pid, &stat) == 0 && stat.start_time == signature.start_ticks &&
	       procfs_own_id(pid) == signature.pid;
}

/* 0 if it is not among the processes that we see. */
static pid_t locate(struct signature signature)
{
	if (signature.pid_namespace == wire_pid_namespace())
		return is_signer(signature.pid, signature) ? signature.pid : 0;
	tid_list all = { 0 };
	proc_processes(&all);
	pid_t found = 0;
	vec_for_each(pid, &all)
		found = is_signer(*pid, signature) ? *pid : found;
	vec_free(&all);
	return found;
}

/* It may be outside our container, or /proc may hide other users. */
static bool may_be_hidden(struct signature signature)
{
	return signature.pid_namespace != wire_pid_namespace() ||
	       (kill(signature.pid, 0) && errno == EPERM);
}

/* Only this word of its command line, which may hold secrets. */
static const struct symbol *command_of(pid_t pid)
{
	struct buffer line = { 0 };
	proc_read(pid, pid, "cmdline", &line);
	struct slice rest = buffer_slice(&line);
	slice_cut(&rest, '\0');
	struct slice word = slice_cut(&rest, '\0');
	const struct symbol *command = word.length ? symbol_intern(word) : NULL;
	buffer_free(&line);
	return command;
}

struct controller controller_find(const char *signature_text, enum lease lease)
{
	struct signature signature;
	if (!parse(slice_of(signature_text), &signature))
		return (struct controller){ .state = CONTROLLER_NONE };
	pid_t pid = locate(signature);
	struct proc_stat stat;
	if (!pid && lease == LEASE_HOLDS && may_be_hidden(signature))
		return (struct controller){ CONTROLLER_RUNNING, .pid = signature.pid };
	if (!pid || !proc_is_alive(pid, pid) || proc_stat(pid, pid, &stat))
		return (struct controller){ CONTROLLER_GONE, .pid = pid ?: signature.pid };

	enum controller_state state = CONTROLLER_RUNNING;
	if (lease == LEASE_GIVEN_UP)
		state = CONTROLLER_FINISHED;
	else if (stat.state == 'T' || (stat.state == 't' && lease == LEASE_EXPIRED))
		state = CONTROLLER_STOPPED;
	return (struct controller){ state, pid, command_of(pid),
		                    (uid_t)proc_number(pid, pid, "status", "\nUid:", (uid_t)-1) };
}
