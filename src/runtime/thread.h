/* What each thread keeps: its position in a request, its ring, and a stock of ids.
 *
 * A signal handler may call in at any moment, so all of it is touched only between thread_acquire()
 * and thread_release(). A handler that finds the thread busy drops its record. */
#pragma once

#include "runtime/process.h"

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define ALWAYS_INLINE __attribute__((always_inline)) static inline
#define FLATTEN __attribute__((flatten))

/* The part of a position that stays the same throughout a request. */
struct request {
	struct wire_trace trace;
	uint8_t sample_depth;
	uint8_t trace_flags; /* of W3C */
	bool recorded;       /* else it only passes through, for other tracers */
	bool is_measured;    /* see usage.h */
};

/* The part that every span changes. It is read and written in whole words, since a wide load that
 * follows narrow stores stalls the processor. */
struct cursor {
	uint64_t span;  /* the nearest recorded one: the parent of the next */
	uint64_t level; /* two for each span begun to get here, plus LEVEL_DETACHED */
};

_Static_assert(WIRE_ASYNC == 1, "a level's low bit is copied into a record's flags");
#define LEVEL_DETACHED 1 /* no span has been recorded yet in this detached branch */

/* All zero outside a request. */
struct position {
	struct request request;
	struct cursor cursor;
};

/* The innermost fork. While the cursor's span is its id, nothing has been recorded in it. */
struct branch {
	uint64_t id;
	uint64_t span; /* the nearest real one */
};

#define CALL_PENDING 1 /* in place of a span */

struct thread {
	struct position position;
	struct wire_writer writer;
	uint64_t identity; /* of the process that the ring and the ids were taken for */
	uint64_t next_id, id_limit;
	uint64_t header_bits; /* its service and process */
	bool busy;

	/* The agent's. */
	uint8_t depth;   /* of open probed calls */
	uint8_t awaited; /* calls whose end some advice waits for */
	bool owes_landmark;
	uint16_t ring_index;
	uint32_t epoch;      /* of the channels, when it last used one */
	int32_t idle_poller; /* the epoll descriptor, plus 1, in which it last awaited a request */
	struct wire_origin origin;
	uint64_t call; /* the message whose answer its flow awaits; or 0 */
	uint64_t lots; /* drawn so far */

	struct wire_pulse *pulse; /* in its ring; NULL without a hunt */
	struct weaver *weaver;    /* NULL until it has met advice */
	struct branch branch;
};

/* Initial-exec, because the other models call into the loader, which may allocate. */
extern __attribute__((visibility("hidden"),
                      tls_model("initial-exec"))) _Thread_local struct thread thread;

bool threads_prepare(void); /* once per process */

/* Counts a lost record, and marks its request so that the node does not take it for whole. */
__attribute__((cold, noinline)) void record_drop(struct wire_trace trace);

static inline bool position_in_request(const struct position *position)
{
	return position->request.trace.high || position->request.trace.low;
}

static inline struct cursor cursor_within(struct cursor outer, uint64_t span)
{
	return (struct cursor){ span, (outer.level | LEVEL_DETACHED) + 1 }; /* the next step up */
}

static inline void thread_forget_weaver(void)
{
	thread.awaited = 0;
	thread.weaver = NULL;
}

/* Its ring is no longer its own, and so neither is what went with that. */
static inline void thread_forget_ring(void)
{
	thread.writer = (struct wire_writer){ 0 };
	thread.pulse = NULL;
	thread.depth = 0;
	thread_forget_weaver();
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
	return ticks <= wire_load(&process.region->lease_ticks) &&
	       !wire_load(&agent.dismissal.by_pid);
}

static inline bool may_record_requests(void)
{
	return !process.region->is_only_queried && lease_holds(wire_ticks(process.clock));
}

/* Gets the thread room for a stretch of records, and ids for them: it takes a ring if it has none
 * of its own, and looks at the lease and at the node's progress. The ids come even on failure. */
__attribute__((cold, noinline)) bool thread_restock(void);

static inline bool thread_is_stocked(void)
{
	return LIKELY(thread.identity == wire_load(process.identity)) &&
	       LIKELY(wire_has_room(&thread.writer));
}

/* Whether the thread can write a record of any size. It can take an id in any case. */
static inline bool thread_make_room(void)
{
	return thread_is_stocked() || thread_restock();
}

/* It derives from the id that the next span is about to get, so it is as unique. */
struct wire_trace thread_new_trace(void);

/* Whether it can write a timed record without calling anything. The hot paths are compiled twice,
 * and the copy for this case needs no stack frame. */
static inline bool thread_is_swift(void)
{
	return thread_is_stocked() && LIKELY(process.clock == WIRE_CLOCK_TSC);
}

/* Starts a record, given room. It is finished with wire_commit(). */
ALWAYS_INLINE struct wire_record *record_start(uint64_t header_bits, size_t size)
{
	return wire_start(&thread.writer,
	                  header_bits | WIRE_HEADER(.words = size / 8) | thread.header_bits);
}

/* Writes a short record that carries the time, given room. */
ALWAYS_INLINE void record_moment(uint64_t header_bits, enum wire_clock clock,
                                 const struct wire_trace *trace, uint64_t span)
{
	uint64_t ticks = wire_ticks(clock);
	struct wire_record *record = record_start(header_bits, WIRE_SHORT_RECORD);
	record->ticks = ticks;
	record->span = span;
	record->trace = *trace;
	wire_commit(&thread.writer, WIRE_SHORT_RECORD);
}
