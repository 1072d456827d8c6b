/* What a process has set up, or was started with, that can keep libpythia or its probes out. */
#pragma once

#include "checkup/check.h"
#include "checkup/procfs.h"

/* These two add a check only to refuse. */
void check_shadow_stack(const task_list *threads, check_list *checks);
void check_proc_is_mounted(pid_t pid, check_list *checks);

void check_room_for_region(const struct task_status *process, check_list *checks);
