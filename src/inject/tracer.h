/* Runs work that traces threads. ptrace can release only a thread that has stopped, but the kernel
 * releases all when their tracer ends. So each piece of work gets a tracer thread of its own, while
 * the caller waits. That thread is in a process of its own, which outlives the caller if need be.
 *
 * The last real-time signal is taken for this. */
#pragma once

#include "base/units.h"
#include "inject/target.h"

#define TRACER_TICK_NS NS_PER_MS

enum pause_purpose {
	PAUSE_TO_EDIT_CODE,
	PAUSE_TO_BORROW,
	PAUSE_TO_SAMPLE,
	PAUSE_TO_READ_FILTERS,
};

/* Returns what `work` does. Its blocking calls fail with EINTR at each tick, so that it can
 * keep deadlines. The pause goes into the audit log; once that has failed, only code is edited. */
int tracer_run(const struct target *target, enum pause_purpose purpose, int (*work)(void *context),
               void *context, struct error *err);
