/* Keeps the tap on for a share of the time, and its timelines up to date, on a thread of its own.
 *
 * A tracepoint costs something even for a thread that its program turns away, so sampling by
 * request would save little. The programs are attached for a window instead, and detached in
 * between. */
#pragma once

#include "assemble/kernel/weave.h"
#include "node/kernel/tap.h"
#include "node/procfs.h"

struct watch_orders {
	unsigned sources;     /* a bit for each enum tap_source; 0 for none */
	uint8_t sample_shift; /* on for one window in 2^this */
	int64_t window_ns;
};

struct watch_state {
	bool is_refused;
	struct error refusal;
	unsigned missing; /* sources that this kernel lacks */
	struct tap_counts counts;
	int64_t on_ns[TAP_SOURCE_COUNT];
	uint64_t windows, lost;
};

struct kernel_watch;

/* It loads the programs in the background. `epoch_ns` is as in struct timebase. */
struct kernel_watch *watch_start(int64_t epoch_ns);
void watch_stop(struct kernel_watch *watch); /* accepts NULL */

void watch_order(struct kernel_watch *watch, struct watch_orders orders);
void watch_follow(struct kernel_watch *watch, const pid_list *pids);
void watch_unfollow(struct kernel_watch *watch, pid_t pid);
struct watch_state watch_state(struct kernel_watch *watch);

/* Weaves in all that has happened so far, and forgets what no later request will need. */
void watch_weave(struct kernel_watch *watch, struct trace_set *set, double event_cost_ns);
