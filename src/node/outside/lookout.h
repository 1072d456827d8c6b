/* Keeps the eBPF programs attached as far as the budget allows, and turns their messages into
 * timelines and requests, on a thread of its own. The caller uses it from one thread. */
#pragma once

#include "assemble/kernel/timelines.h"
#include "node/kernel/tap.h"
#include "node/outside/options.h"
#include "node/outside/requests/flows.h"

struct lookout_totals {
	double cost_ns, bytes;
	uint64_t messages, lost;
	int64_t watched_ns, elapsed_ns;
	struct flow_counts counts;
	bool has_too_many_types;
	int failure; /* to attach; it has then given up */
	struct error why;
};

typedef VEC(struct tap_message *) message_list;

/* All since the last one was taken. */
struct harvest {
	struct yield yield;
	message_list news; /* stacks, forks and execs, in order */
	int64_t now_ns;
	struct lookout_totals totals;
};

struct lookout;

/* Loads the programs, and attaches none. For a hunt, they will stay attached whatever they cost. */
int lookout_open(const struct outside_options *options, struct lookout **out, struct error *err);
int lookout_start(struct lookout *lookout, struct error *err);
void lookout_close(struct lookout *lookout); /* accepts NULL */

bool lookout_follow(struct lookout *lookout, pid_t pid); /* as tap_follow() */
bool lookout_take_order(struct lookout *lookout, struct notice_order *out);
int64_t lookout_epoch_ns(const struct lookout *lookout); /* see tap_translate() */
int64_t lookout_tick_ns(const struct lookout *lookout);  /* between stacks of a running thread */
double lookout_event_cost_ns(const struct lookout *lookout); /* see weave() */

/* `cores` is what the processes have used of late. With `is_last`, it detaches for good. */
struct harvest lookout_take(struct lookout *lookout, double cores, bool is_last);
void harvest_free(struct harvest *harvest);

/* Its thread waits while these are lent, so nothing slow may be done meanwhile. */
struct lookout_view {
	struct timelines *timelines;
	struct flows *flows;
};

struct lookout_view lookout_lend(struct lookout *lookout);
void lookout_take_back(struct lookout *lookout);
