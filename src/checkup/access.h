/* Whether there is a process to trace, and whether we may. Each check is true if it passed. */
#pragma once

#include "checkup/check.h"
#include "checkup/procfs.h"

enum ptrace_scope {
	PTRACE_SCOPE_SAME_USER,
	PTRACE_SCOPE_DESCENDANTS,
	PTRACE_SCOPE_ADMIN,
	PTRACE_SCOPE_NOBODY,
};

#define ADVICE_PTRACE_IS_OFF                                                                       \
	"Only a reboot lowers kernel.yama.ptrace_scope from 3. Until then, use Pythia's SDK with " \
	"`pythia run`, or `pythia analyze` on OpenTelemetry traces."

/* Reads the process's status into *out. */
bool check_exists(pid_t pid, struct task_status *out, check_list *checks);
bool check_identity(const struct task_status *process, check_list *checks);
bool check_permission(const struct task_status *process, const task_list *threads,
                      check_list *checks);

/* What the kernel weighed when it denied us access. */
struct denial {
	const struct task_status *self, *process;
	enum ptrace_scope scope;
	bool is_dumpable;
};

void denial_explain(const struct denial *denial, check_list *checks);
