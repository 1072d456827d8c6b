/* Who has had a processor lately, to tell whom a runnable thread waited for. A zeroed one is ready.
 */
#pragma once

#include "assemble/kernel/timeline.h"

#define PROCESSOR_TURNS 32

struct processor {
	struct turn {
		struct period period;
		struct task task;
	} turns[PROCESSOR_TURNS]; /* a ring; the latest has no end yet */
	size_t turn_count;

	/* The last thread that its cgroup's limit took off this processor. */
	int32_t throttled_pid;
	int64_t throttled_ns;
};

void processor_switch(struct processor *processor, const struct kernel_event *event);

/* The thread that was last seen to get it. It has no tid if there is none. */
struct task processor_occupant(const struct processor *processor);

/* The thread that ran longest in the period, and for how long. It has no tid if there is none. */
struct turn processor_busiest(const struct processor *processor, struct period period);
