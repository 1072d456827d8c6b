/* Stops all of a target's threads at once, so that its code can be changed. */
#pragma once

#include "inject/tracee.h"

typedef VEC(struct tracee) tracee_list;
typedef int frozen_work(const tracee_list *threads, void *context);

/* Runs `work` once, while nothing runs in the target's memory. -EAGAIN if a thread kept being in no
 * state to be stopped; the others are not held up for it. */
int freeze_run(struct target *target, frozen_work *work, void *context, struct error *err);
