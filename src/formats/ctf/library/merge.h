/* Merges the streams of all traces by time, and tells where their events are incomplete. */
#pragma once

#include "formats/ctf/library/event.h"
#include "formats/ctf/library/traces.h"

enum item_type {
	ITEM_EVENT,
	ITEM_LOSS,
	ITEM_BEGIN, /* of one of the trace's streams */
	ITEM_END,
};

struct item {
	enum item_type type;
	size_t trace; /* an index into the traces */
	int64_t time_ns;
	bool is_timed;
	struct ctf_event event;
	/* Of a loss: events are missing up to the first of these times, and may be up to the
	 * second. */
	int64_t gap_end_ns, doubt_end_ns;
};

struct merge;

/* Completes the traces' descriptions. As it goes, it counts their losses. */
struct merge *merge_new(struct ctf_traces *traces, struct warnings *warnings);
void merge_free(struct merge *merge);

/* The item is valid until the next call. NULL at the end. */
const struct item *merge_next(struct merge *merge);
