/* How rows get into an event log: each thread fills a batch, and hands it over in one step. */
#pragma once

#include "base/buffer.h"
#include "trace/events/log.h"

/* Of a row whose time cannot be read. All others lie above it, and at most at TIME_MAX_NS. */
#define EVENT_TIME_UNKNOWN (-TIME_MAX_NS / 4)

struct event {
	struct slice request, machine, task, name, item; /* the machine and the item may be empty */
	int64_t time_ns;
};

/* A zeroed batch is empty and ready. */
struct event_batch {
	VEC(struct batch_entry) entries;
	struct buffer texts;
};

/* Copies what it needs. */
void event_batch_add(struct event_batch *batch, const struct event *event);
void event_batch_free(struct event_batch *batch);

/* Empties the batch into the log. Any thread may call it, and batches may come in any order:
 * `place` orders them as the input does. */
void event_log_add(struct event_log *log, struct event_batch *batch, uint64_t place);
