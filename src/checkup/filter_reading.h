/* Copies a process's seccomp filters, which the kernel shows only of a stopped thread. */
#pragma once

#include "checkup/filter.h"
#include "checkup/procfs.h"
#include "inject/target.h"

/* Appends those of all threads, since any may make any of our calls. Each that has some is stopped
 * for a moment, by itself. `err` is set only with -EAGAIN: a thread could not be stopped now. */
int filters_read(struct target *target, const task_list *threads, filter_list *out,
                 struct error *err);
