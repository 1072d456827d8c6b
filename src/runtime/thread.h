/* What each thread keeps: its position in a request, its ring, and a stock of ids.
 *
 * A signal handler may call in at any moment, so all of it is touched only between thread_acquire()
 * and thread_release(). A handler that finds the thread busy drops its record. */
#pragma once

#include "runtime/process.h"

#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

/* All zero outside a request. */
struct position {
	struct wire_trace trace;
	uint64_t span;  /* the nearest recorded one: the parent of the next */
	uint32_t depth; /* how many spans were begun to get here */
	uint8_t sample_depth;
	uint8_t trace_flags; /* of W3C */
	bool recorded;       /* else the request only passes through, for other tracers */
	uint8_t next_flags;  /* WIRE_ASYNC at the top of a detached branch */
};

struct thread {
	struct position position;
	struct wire_writer writer;
	uint64_t identity; /* of the process that the ring and the ids were taken for */
	uint64_t next_id, id_limit;
	bool busy;
};

/* Initial-exec, because the other models call into the loader, which may allocate. */
extern __attribute__((visibility("hidden"),
                      tls_model("initial-exec"))) _Thread_local struct thread thread;

bool threads_prepare(void); /* once per process */
bool thread_take_ring(void);
void thread_take_ids(void);

/* Counts a lost record, and marks its request so that the node does not take it for whole. */
void record_drop(struct wire_trace trace);

static inline bool position_in_request(const struct position *position)
{
	return position->trace.high || position->trace.low;
}

static inline bool thread_acquire(void)
{
	if (UNLIKELY(thread.busy))
		return false;
	thread.busy = true;
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	return true;
}

static inline void thread_release(void)
{
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	thread.busy = false;
}

/* The rest needs a node. */

static inline bool lease_holds(uint64_t ticks)
{
	return ticks <= wire_load(&process.region->lease_ticks);
}

/* Makes sure that the thread has a ring of its own, and none inherited through fork. */
static inline bool thread_is_ready(void)
{
	if (UNLIKELY(thread.identity != wire_load(process.identity) || !thread.identity))
		return thread_take_ring();
	return true;
}

/* Call thread_is_ready() first, which discards ids inherited through fork. */
static inline uint64_t thread_next_id(void)
{
	if (UNLIKELY(thread.next_id == thread.id_limit))
		thread_take_ids();
	return thread.next_id++;
}

/* Starts a record of `size` bytes, to be finished with wire_commit(); or drops it and returns NULL.
 * The header's size, service and process are filled in. */
static inline struct wire_record *record_start(struct wire_header header, struct wire_trace trace,
                                               uint64_t ticks, size_t size)
{
	struct wire_record *record = NULL;
	if (thread_is_ready() && lease_holds(ticks))
		record = wire_reserve(&thread.writer, size);
	if (UNLIKELY(!record)) {
		record_drop(trace);
		return NULL;
	}
	header.words = size / 8;
	header.service = wire_load(&process.service);
	header.process = identity_slot(thread.identity);
	record->header = header;
	record->trace = trace;
	return record;
}

/* Writes a short record that carries the time. */
static inline void record_moment(struct wire_header header, struct wire_trace trace, uint64_t span)
{
	uint64_t ticks = wire_ticks(process.clock);
	struct wire_record *record = record_start(header, trace, ticks, WIRE_SHORT_RECORD);
	if (UNLIKELY(!record))
		return;
	record->span = span;
	record->ticks = ticks;
	wire_commit(&thread.writer, WIRE_SHORT_RECORD);
}
