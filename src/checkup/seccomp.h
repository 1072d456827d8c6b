/* Whether a process's seccomp filters allow all that Pythia makes it do. */
#pragma once

#include "checkup/check.h"
#include "checkup/procfs.h"

#define ADVICE_READ_FILTERS                                                                        \
	"Root can read a filter and tell: run Pythia with sudo, outside any container or sandbox."

bool seccomp_may_read_filters(const struct task_status *self);
/* Pythia cannot read its own filters, so a child takes the risk. Returns the errno that `trial`
 * does, or EPERM if it is killed. */
int seccomp_try_in_child(int (*trial)(void));

/* Each thread that has a filter is stopped for a moment, by itself. No other is. */
void check_seccomp(struct target *target, const task_list *threads, bool has_agent,
                   check_list *checks);
/* Where that would stop a thread, this leaves the question open. */
void check_seccomp_unstopped(struct target *target, const task_list *threads, check_list *checks);
/* As check_seccomp(), for the calls that measuring adds: 0, -EPERM or -EAGAIN. It takes Pythia's
 * own filters to allow them. */
int seccomp_check_measuring(struct target *target, const task_list *threads);
