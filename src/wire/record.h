/* What a traced process tells the node. Each record stands alone: it can be understood without
 * those before it, so losing one, or reading rings in any order, confuses no other. The one
 * exception is WIRE_THREAD, for which there is always room. */
#pragma once

#include <stddef.h>

#include "wire/sampling.h"

#define WIRE_STRING_MAX 256

enum wire_record_type {
	WIRE_BEGIN = 1, /* ticks, parent */
	WIRE_INSTANT,   /* ticks, parent */
	WIRE_END,       /* ticks */
	WIRE_DETACH,    /* ticks: work was handed off, and may outlast every span now open */
	WIRE_RESUME,    /* ticks: that work has been taken up */
	WIRE_INT,       /* integer */
	WIRE_DOUBLE,    /* real */
	WIRE_BOOL,      /* integer */
	WIRE_STRING,    /* length; the bytes start where `parent` would */
	WIRE_MESSAGE,   /* ticks, parent: a span that has no length unless it gets a reply */
	WIRE_REPLY,  /* ticks, parent: it lasts at least until now, and that span waited for it */
	WIRE_THREAD, /* integer: the id of the thread that writes the ring from here on; no trace */
	WIRE_USAGE,  /* ticks; and a struct wire_usage */
	WIRE_FORK,   /* ticks, parent: a branch, which the spans in it name as their parent */
	WIRE_JOIN,   /* ticks: of that branch */
};

enum wire_record_flag {
	WIRE_ASYNC = 1 << 0, /* of a begin or an instant */
	WIRE_CLIENT = 1 << 1,
	WIRE_SERVER = 1 << 2,
	WIRE_CONSUMER = 1 << 3,
	WIRE_FAILED = 1 << 4,      /* of an end */
	WIRE_PROBED = 1 << 5,      /* `point` is a probe's number; of a value, an enum wire_value */
	WIRE_MAY_BE_LATE = 1 << 6, /* of a begin: its sender's request may be over */
};

struct wire_header {
	uint8_t type;  /* enum wire_record_type */
	uint8_t words; /* the record's size, in units of 8 bytes */
	uint8_t flags; /* enum wire_record_flag */
	uint8_t service;
	uint16_t point;
	uint16_t process;
};

struct wire_record {
	union {
		struct wire_header header;
		uint64_t header_bits;
	};
	struct wire_trace trace;
	uint64_t span;
	union {
		uint64_t ticks;
		int64_t integer;
		double real;
		uint64_t length;
	};
	uint64_t parent; /* not in short records */
};

#define WIRE_SHORT_RECORD offsetof(struct wire_record, parent)
#define WIRE_RECORD_MAX (WIRE_SHORT_RECORD + WIRE_STRING_MAX)

/* Headers are put together as whole words: those of two with no field in common can be or'ed. */
static inline uint64_t wire_header_bits(struct wire_header header)
{
	return (struct wire_record){ .header = header }.header_bits;
}

#define WIRE_HEADER(...) wire_header_bits((struct wire_header){ __VA_ARGS__ })
