/* One thing that happened in a request, as its source saw it. */
#pragma once

#include "trace/span.h"

enum event_type {
	EVENT_BEGIN, /* with SPAN_INSTANT, it needs no end */
	EVENT_END,
	EVENT_VALUE,
	EVENT_DETACH,  /* work was handed off, and more of the request is to come */
	EVENT_RESUME,  /* that work was taken up */
	EVENT_REPLY,   /* the span lasts at least until now; see replies.h */
	EVENT_READING, /* of a thread's usage; a thread's readings come in order */
	EVENT_FORK,    /* `span` is a branch, which spans name as their parent; see branches.h */
	EVENT_JOIN,
};

/* A thread's totals. The narrow ones wrap around. */
struct thread_totals {
	uint64_t cpu_ns;
	uint32_t page_faults, sleeps;
	uint32_t blocks_read, blocks_written;
};

#define READING_BLOCK_BYTES 512

enum reading_flag {
	READING_IS_FIRST = 1 << 0, /* else all since the thread's last one for this span counts */
	READING_IS_MISSED = 1 << 1,
	READING_HAS_BLOCKS = 1 << 2,
};

struct event {
	uint8_t type;         /* enum event_type */
	uint8_t kind;         /* of a begin: enum span_kind */
	uint8_t status;       /* of an end: enum span_status */
	bool is_entry : 1;    /* of a begin: it has no parent, or one that no source of ours will
	                         report */
	bool may_be_late : 1; /* of a begin: its parent's request may have been handed over */
	uint16_t flags; /* of a begin or an end: enum span_flag; of a reading: enum reading_flag */
	uint16_t process; /* a span begins and ends in the same one */
	uint32_t thread;  /* of a begin or a reading: as in struct span */
	uint32_t cost_ns; /* of a reading */
	uint64_t span;
	union {
		struct {
			int64_t time_ns;
			union {
				struct {
					uint64_t parent; /* in a begin, a reply or a fork */
					const struct symbol *name; /* these two only in a begin */
					const struct resource *resource;
				};
				struct thread_totals totals; /* in a reading */
			};
		};
		struct attribute value; /* a number, a bool, or text that need not be valid UTF-8 */
	};
};
