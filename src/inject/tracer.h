/* Runs work that traces threads. ptrace can release only a thread that has stopped, but the kernel
 * releases all when their tracer ends. So each piece of work gets a tracer thread of its own, while
 * the caller waits. That thread is in a process of its own, which outlives the caller if need be.
 *
 * The last real-time signal is taken for this. */
#pragma once

#include "inject/target.h"

/* Returns what `work` does. Its blocking calls fail with EINTR each millisecond, so that it can
 * keep deadlines. */
int tracer_run(const struct target *target, int (*work)(void *context), void *context,
               struct error *err);
