/* Joins the parts of a request that different hosts have recorded.
 *
 * A part is one host's trace. It hangs under a call in another part if it names that as its parent,
 * by a traceparent, or if the two have the same exchange. A request is whole once every node has
 * handed over all that began before its end. One thread uses a joiner at a time. */
#pragma once

#include "base/map.h"
#include "control/plane.h"
#include "trace/trace_set.h"

struct held_sighting {
	struct trace_id trace; /* zero for what `caller` calls */
	uint32_t caller;
	VEC(uint32_t) points;
};

/* One dispatch of a node, in the server's time and with the hub's points. */
struct delivery {
	struct trace_set parts;
	VEC(struct held_sighting) sightings;
	bool is_needed; /* for the next release */
};

typedef VEC(struct delivery *) delivery_list;

struct part {
	const struct trace *trace;
	struct delivery *delivery;
	uint32_t caller;         /* the index of a part; or its own */
	const struct span *call; /* in that one */
};

/* A zeroed one is empty and ready. */
struct joiner {
	delivery_list deliveries;
	VEC(struct part) parts;
	VEC(const struct held_sighting *) new_callees;

	/* What the last release gave. */
	struct trace_set whole;
	VEC(struct sighting) sightings;
	VEC(const struct symbol *)
	unanswered;          /* the names of calls to other hosts that have no part */
	struct map followed; /* a set: service and name of all that ever had one */
};

void delivery_free(struct delivery *delivery);

void joiner_add(struct joiner *joiner, struct delivery *delivery); /* takes it over */
/* Releases the requests that ended before `settled_ns`. Returns the time before which all that
 * began have been released. */
int64_t joiner_release(struct joiner *joiner, int64_t settled_ns);
size_t joiner_count_spans(const struct joiner *joiner);
void joiner_free(struct joiner *joiner);
