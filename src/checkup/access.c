#include "checkup/access.h"

#include <fcntl.h>
#include <linux/capability.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"

#define ADVICE_SUDO "Run Pythia with sudo."
#define ADVICE_FIND "Find the server's process id with ps or pgrep."

bool check_exists(pid_t pid, struct task_status *out, check_list *checks)
{
	int rc = task_status_read(pid, out);
	if (!rc)
		return true;

	struct check *check;
	if (rc == -ESRCH) {
		check = check_add(checks, "process", CHECK_REFUSED, "There is no process %d.", pid);
		check_advise(check,
		             ADVICE_FIND " A process in a container has another id outside it.");
	} else {
		check = check_add(checks, "process", CHECK_REFUSED,
		                  "The status of process %d cannot be read: %s.", pid,
		                  strerror(-rc));
		check_advise(check, ADVICE_SUDO);
	}
	return false;
}

static bool refuse_identity(const struct task_status *process, const char *what, const char *advice,
                            check_list *checks)
{
	struct check *check = check_add(checks, "process", CHECK_REFUSED, "Process %d (%s) %s.",
	                                process->pid, process->name, what);
	check_advise(check, "%s", advice);
	return false;
}

bool check_identity(const struct task_status *process, check_list *checks)
{
	if (process->tid != process->pid) {
		struct check *check =
			check_add(checks, "process", CHECK_REFUSED, "%d is a thread of process %d.",
		                  process->tid, process->pid);
		check_advise(check, "Give the id of the process, %d.", process->pid);
		return false;
	}
	if (process->is_kernel_thread)
		return refuse_identity(process, "is a kernel thread", ADVICE_FIND, checks);
	if (!process->mapped_bytes && process->threads > 1)
		return refuse_identity(
			process, "has ended its main thread, so /proc no longer shows its memory",
			ADVICE_SDK, checks);
	if (!process->mapped_bytes)
		return refuse_identity(process, "has ended, and is a zombie", ADVICE_FIND, checks);
	if (proc_is_shared(process->pid, "exe"))
		return refuse_identity(process, "is Pythia itself", ADVICE_FIND, checks);

	if (process->state == 'T') {
		struct check *check =
			check_add(checks, "process", CHECK_LIMITED, "Process %d (%s) is stopped.",
		                  process->pid, process->name);
		check_advise(check, "Nothing can be traced until it goes on: kill -CONT %d.",
		             process->pid);
	} else {
		check_add(checks, "process", CHECK_PASSED, "Process %d (%s) has %u thread%s.",
		          process->pid, process->name, process->threads, plural(process->threads));
	}
	return true;
}

static bool has_our_ids(const struct task_status *self, const struct task_status *process)
{
	for (size_t i = 0; i < ARRAY_LEN(process->uids); i++) {
		if (process->uids[i] != self->uids[0] || process->gids[i] != self->gids[0])
			return false;
	}
	return true;
}

static void deny(check_list *checks, const char *finding, const char *advice)
{
	check_advise(check_add(checks, "ptrace", CHECK_REFUSED, "%s", finding), "%s", advice);
}

static void explain_lack_of_privilege(const struct denial *denial, check_list *checks)
{
	const struct task_status *self = denial->self, *process = denial->process;
	bool is_root = self->uids[1] == 0;
	const char *advice =
		is_root ? "Give Pythia CAP_SYS_PTRACE: in a container, with --cap-add SYS_PTRACE."
			: ADVICE_SUDO;

	if (!has_our_ids(self, process)) {
		struct check *check =
			check_add(checks, "ptrace", CHECK_REFUSED,
		                  "It belongs to another user or group (uid %u, gid %u).",
		                  process->uids[1], process->gids[1]);
		check_advise(check, "%s", advice);
	} else if (process->permitted_capabilities & ~self->effective_capabilities) {
		deny(checks, "It has capabilities that Pythia lacks.", advice);
	} else if (!denial->is_dumpable) {
		deny(checks, "It is not dumpable: it changed its user, or asked not to be traced.",
		     advice);
	} else if (denial->scope == PTRACE_SCOPE_ADMIN) {
		deny(checks, "Yama allows ptrace only with CAP_SYS_PTRACE (ptrace_scope is 2).",
		     advice);
	} else if (denial->scope == PTRACE_SCOPE_DESCENDANTS) {
		deny(checks,
		     "Yama allows ptrace only on one's own descendants (ptrace_scope is 1).",
		     "Start it with `pythia run`, run Pythia with sudo, or set sysctl "
		     "kernel.yama.ptrace_scope=0.");
	} else {
		deny(checks, "The kernel denies access to its memory.", advice);
	}
}

void denial_explain(const struct denial *denial, check_list *checks)
{
	if (denial->scope == PTRACE_SCOPE_NOBODY)
		deny(checks, "Yama has turned ptrace off (ptrace_scope is 3).",
		     ADVICE_PTRACE_IS_OFF);
	else if (denial->self->uids[1] == 0 && task_is_capable(denial->self, CAP_SYS_PTRACE))
		deny(checks, "The kernel denies even root access to its memory.",
		     "Run Pythia outside any user namespace, and look for a denial by AppArmor or "
		     "SELinux in the kernel's log.");
	else
		explain_lack_of_privilege(denial, checks);
}

/* The kernel gives the files of a process that is not dumpable to root. */
static bool is_dumpable(const struct task_status *process)
{
	struct stat file;
	return stat(proc_path(process->pid, "mem").text, &file) != 0 ||
	       file.st_uid == process->uids[1];
}

/* Opening its memory takes the same permission as ptrace, and the process does not notice. */
static bool check_memory_opens(const struct task_status *process, check_list *checks)
{
	int fd = open(proc_path(process->pid, "mem").text, O_RDWR | O_CLOEXEC);
	if (fd >= 0) {
		close(fd);
		return true;
	}
	if (errno == ENOENT || errno == ESRCH)
		return refuse_identity(process, "has ended", ADVICE_FIND, checks);

	struct task_status self;
	task_status_read(getpid(), &self);
	struct denial denial = { &self, process, yama_ptrace_scope(), is_dumpable(process) };
	denial_explain(&denial, checks);
	return false;
}

bool check_permission(const struct task_status *process, const task_list *threads,
                      check_list *checks)
{
	if (!check_memory_opens(process, checks))
		return false;
	vec_for_each(thread, threads) {
		if (!thread->tracer)
			continue;
		struct task_status tracer;
		task_status_read(thread->tracer, &tracer);
		struct check *check = check_add(
			checks, "ptrace", CHECK_REFUSED,
			"Process %d (%s) is tracing it, and a thread can have only one tracer.",
			thread->tracer, tracer.name);
		check_advise(check, "Detach that debugger or tracer first.");
		return false;
	}
	check_add(checks, "ptrace", CHECK_PASSED, "Pythia may trace it.");
	return true;
}
