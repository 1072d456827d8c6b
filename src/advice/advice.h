/* Advice: what runs at a trace point for one stage of a query. docs/advice.md has the instructions.
 *
 * All of this folder runs inside traced programs, in signal handlers and amid live registers. So it
 * calls nothing outside itself, not even memcpy(), has no state, and needs under 1.5 KB of stack.
 */
#pragma once

#include "advice/baggage.h"
#include "advice/code.h"
#include "advice/tally.h"

#define ADVICE_MAX 64 /* of all queries together, so that a word has a bit for each */
#define ADVICE_FIELDS_MAX 32
#define ADVICE_NAMES_BYTES 1024
#define ADVICE_POINTS_BYTES 1024
#define ADVICE_MARK_NAME '='
#define ADVICE_MARK_GLOB '*'

enum field_kind {
	FIELD_ATTRIBUTE, /* also an SDK variable, an argument, or "return" */
	FIELD_SERVICE,
	FIELD_HOST,
	FIELD_PID,
	FIELD_PROC_NAME,
	FIELD_TIMESTAMP, /* of the begin, in µs of Unix time */
	FIELD_DURATION,  /* in µs */
	FIELD_TRACEPOINT,
};

struct advice_field {
	uint16_t kind; /* enum field_kind */
	uint16_t name; /* of an attribute: where in `names` it starts; it ends with NUL */
};

/* It holds no pointer, so that it can be copied between processes. */
struct advice {
	uint32_t query; /* random, and never 0; it names the query's tuples in baggage */
	uint8_t slot;   /* the query's, below TALLY_QUERIES_MAX */
	bool unpacks;
	bool packs;      /* else it emits */
	bool needs_time; /* to choose the first or the most recent */
	uint32_t field_count;
	struct advice_field fields[ADVICE_FIELDS_MAX]; /* what OBSERVE takes */
	char names[ADVICE_NAMES_BYTES];
	/* Each is a mark, a name and a NUL. Another NUL ends the list. */
	char points[ADVICE_POINTS_BYTES];
	struct advice_code code;
};

/* What is installed. The stages of a query are together, inputs first. */
struct advice_set {
	uint32_t count;
	struct advice items[ADVICE_MAX];
};

/* Whether the set is safe to run, whatever its bytes. All else needs a set that is. */
bool advice_set_verify(const struct advice_set *set);
/* Whether it runs at the point of this name. This one is safe on advice that is not verified. */
bool advice_is_for(const struct advice *advice, const char *point);

/* How far an UNPACK has come in the baggage. */
struct input_cursor {
	uint32_t at, block_end;
	uint32_t resume; /* the instruction after it */
	uint64_t weight; /* of its current tuple */
};

/* Room for one run at a time. */
struct advice_machine {
	/* The first `field_count` are the fields, which the caller fills in. */
	struct datum registers[CODE_REGISTERS];
	/* The rest is the engine's own. None of it needs to be set, or kept between runs. */
	struct subtotal subtotals[CODE_AGGREGATES_MAX];
	struct input_cursor cursors[CODE_INPUTS_MAX];
	struct baggage packed;
};

struct advice_occurrence {
	int64_t time_ns;            /* Unix time of its begin, if the advice needs it */
	const struct baggage *seen; /* as it was at the begin; it may be `carried` itself */
	struct baggage *carried;    /* that PACK adds to */
	struct tally *tally;        /* that EMIT adds to */
};

void advice_run(const struct advice *advice, struct advice_machine *machine,
                const struct advice_occurrence *occurrence);
