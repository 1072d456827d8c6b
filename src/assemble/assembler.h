/* Turns events from many threads and processes into the spans of whole requests, within bounded
 * memory. It does no I/O and reads no clock; one thread uses it at a time.
 *
 * The caller works in rounds: it adds every event that existed when the round began, in any order,
 * and then ends the round. No event says that a request is over. It is taken to be when all of its
 * spans have ended, all detached work was taken up, and a later round has brought nothing more. A
 * request that may lack a part is counted and set aside, because its edges would be wrong. */
#pragma once

#include "assemble/event.h"
#include "base/units.h"
#include "trace/trace_set.h"

#define ASSEMBLER_QUIET_NS (50 * NS_PER_MS)    /* how long a complete request waits for more */
#define ASSEMBLER_AFTERMATH_NS (2 * NS_PER_S)  /* how long work may go on after the answer */
#define ASSEMBLER_PATIENCE_NS (5 * NS_PER_S)   /* the least wait for an open request */
#define ASSEMBLER_LIFETIME_NS (120 * NS_PER_S) /* when it is handed over unfinished */

struct assembler_options {
	size_t max_requests;      /* open at once */
	size_t max_request_bytes; /* of one request's events */
	size_t max_bytes;         /* of all open requests; and again of spans not yet taken */
	double span_cost_ns;      /* what recording a span costs, for span.probe_cost_ns */
	/* The latest time at which this trace may have lost an event, or 0. */
	int64_t (*last_loss_ns)(void *context, struct trace_id trace);
	void *context;
};

/* Requests that were set aside. */
struct assembler_losses {
	uint64_t damaged; /* they lost events */
	uint64_t cut;     /* they met a limit */
	uint64_t late;    /* parts that came after their request had been handed over */
};

struct assembler;

struct assembler *assembler_new(const struct assembler_options *options);
void assembler_free(struct assembler *assembler); /* accepts NULL */

void assembler_add(struct assembler *assembler, struct trace_id trace, const struct event *event);

/* Ends, as unfinished, the open spans of each process p whose `last_alive_ns[p]` is not 0. Add all
 * of their events first. The numbers may then be used for other processes. */
void assembler_end_processes(struct assembler *assembler, const int64_t *last_alive_ns);

void assembler_end_round(struct assembler *assembler, int64_t round_began_ns);
/* Instead, when nothing more will come: concludes every request. */
void assembler_finish(struct assembler *assembler, int64_t now_ns);

/* Moves the spans of the requests concluded so far into `set`. Returns the time before which all
 * requests have now been taken, or given up. One is given up once it has been open for
 * ASSEMBLER_PATIENCE_NS, and for twice as long as any that was answered. It still comes later. */
int64_t assembler_take(struct assembler *assembler, struct trace_set *set);

struct assembler_losses assembler_losses(const struct assembler *assembler);
