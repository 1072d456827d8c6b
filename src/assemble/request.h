/* The events of one request, gathered in any order until they can be made into spans. */
#pragma once

#include "assemble/event.h"
#include "base/map.h"
#include "trace/trace_set.h"

struct request {
	struct trace_id trace;
	VEC(struct event) events;
	struct arena texts;
	size_t bytes;         /* roughly what the two above hold */
	int64_t start_ns;     /* of the earliest event */
	int64_t heard_ns;     /* the assembler's time at the latest event */
	int64_t answered_ns;  /* when its only entry span ended; else 0 */
	uint64_t entry;       /* the id of its latest entry span */
	uint32_t entry_count; /* several if another tracer's request enters more than once */
	int32_t open_spans, open_branches;
	bool is_entry_doubtful; /* its parent may yet show up */
	bool is_measured;       /* it has readings */
	bool has_forks;
	bool is_cut; /* it met a limit, and its events are no longer kept */
};

void request_add(struct request *request, const struct event *event);
void request_cut(struct request *request); /* also releases its memory */

/* Ends, as unfinished, the open spans of each process p whose `last_alive_ns[p]` is not 0. */
void request_end_processes(struct request *request, const int64_t *last_alive_ns,
                           struct map *scratch);

/* Appends its spans; those still open are unfinished at `now_ns`. If an event refers to a span that
 * never began, it appends nothing and returns false. */
bool request_build(const struct request *request, int64_t now_ns, double span_cost_ns,
                   struct map *scratch, struct span_batch *batch);
