/* The state machine of one thread: each event ends a stretch of its timeline.
 *
 *   running ── switch, still runnable ──▶ runnable ── switch ──▶ running
 *      └────── switch ──▶ blocked ── wake ──▶┘
 *
 * An event that cannot follow from the state leaves the time since the last one unknown. */
#pragma once

#include "assemble/kernel/processor.h"
#include "assemble/kernel/system_calls.h"

enum run_state {
	RUN_UNSEEN, /* in this window; its first event tells what it has been since the start */
	RUN_RUNNING,
	RUN_RUNNABLE,
	RUN_BLOCKED,
};

struct thread_state {
	struct timeline timeline;
	uint64_t window; /* the number of the one that the rest is about */
	unsigned sources;

	enum run_state run;
	int64_t since_ns;
	uint32_t event_count; /* since then */
	uint32_t cpu;         /* that it last left */
	bool is_throttled;
	struct blockage blockage;         /* its system call holds while it runs, too */
	const struct symbol *latest_call; /* that it was seen in, though it may have returned */
	int64_t fault_ns;                 /* when the one that it may still be in began; or 0 */
	int64_t early_wake_ns;            /* of one that came before it had left its processor */
	int64_t wait_began_ns;            /* of its latest wait, before any stops that cut it up */
	const struct symbol *waited_in;   /* the system call of that */
	bool was_stopped_in_wait;

	int64_t resumed_ns;   /* when it got its processor; 0 if that was not seen */
	int64_t cpu_clock_ns; /* before that; 0 if unknown */

	uint32_t disk;
	int64_t disk_offset; /* where its last request ended */
};

void thread_state_enter_window(struct thread_state *state, uint64_t window, int64_t start_ns,
                               unsigned sources);
/* Ends the stretch that it is in. With `only_if_running`, it leaves others to their next event. */
void thread_state_flush(struct thread_state *state, int64_t now_ns, bool only_if_running);

/* For an event whose `task` it is. */
void thread_state_apply(struct thread_state *state, const struct kernel_event *event);
/* For a switch whose `other` it is. `former` is the processor that it last left. */
void thread_state_resume(struct thread_state *state, int64_t now_ns,
                         const struct processor *processor, const struct processor *former);
