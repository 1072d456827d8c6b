/* A vigil: the samples of one thread's current turn, once that has lasted. Times are in ticks. A
 * zeroed one is ready. */
#pragma once

#include "inject/stack.h"
#include "node/native/stalls/glance.h"
#include "node/native/stalls/stay.h"
#include "wire/hunt.h"

struct glimpse {
	uint64_t ticks;
	struct glance glance;
	struct thread_usage usage;
	struct stay stay;
	struct stack stack; /* of no depth if it could not be had */
	bool is_idle;       /* it waits for work after all, in a way that no hook has seen */
};

typedef VEC(struct glimpse) glimpse_list;

struct vigil {
	pid_t pid, tid, own_tid;
	const struct symbol *name; /* of the thread, once it has been sampled */
	uint32_t slot;             /* of its process */
	struct wire_pulse pulse;   /* when its turn was last seen to last */
	uint64_t seen_ticks;
	glimpse_list glimpses;
	uint64_t needed_ticks; /* all that ended before this has been told */
	uint64_t due_ticks;    /* of the next sample */

	/* Of the mutex that the thread was last seen to want. */
	pid_t holder;
	const struct symbol *holder_name;
	struct stack holder_stack;
	enum wait_kind holder_wait;

	uint64_t told_ticks;          /* when its last stall or turn ended */
	uint64_t longest_stint_ticks; /* since then */
	uint64_t last_stint_ticks;    /* when the last that was told ended */
};

void vigil_free(struct vigil *vigil); /* leaves it ready */
/* Starts afresh, if it was for another thread. */
void vigil_keep_on(struct vigil *vigil, pid_t pid, pid_t own_tid);
void vigil_forget_before(struct vigil *vigil, uint64_t ticks);

bool vigil_is_idle_since(const struct vigil *vigil, uint64_t ticks);
void vigil_sample(struct vigil *vigil, struct target *target, const struct wire_ring *ring,
                  uint64_t now_ticks);
/* Takes the sample that the thread has made of itself in a long fork. */
void vigil_add_fork(struct vigil *vigil, struct target *target, const struct wire_lapse *fork);
