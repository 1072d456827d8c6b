/* Trace and span ids. Zero means none. */
#pragma once

#include "base/slice.h"

#define NARROW_ID_DIGITS 16 /* of a span id, and of a trace id of 64 bits */

struct trace_id {
	uint64_t high, low;
};

struct id_text {
	char text[72];
};

/* Hex digits, left-padded if short; a UUID's dashes are skipped. Any other text, such as "span-A",
 * gets an id of its own that prints as that text again. Empty text is zero. */
struct trace_id trace_id_parse(struct slice text);
uint64_t span_id_parse(struct slice text);

/* For people and reports: as the input spelled it, so that it can be pasted into other tools.
 * `wide` asks for 32 digits even when the upper half is zero. */
struct id_text trace_id_text(struct trace_id id, bool wide);
struct id_text span_id_text(uint64_t id);

static inline bool trace_id_equals(struct trace_id a, struct trace_id b)
{
	return a.high == b.high && a.low == b.low;
}

static inline bool trace_id_is_zero(struct trace_id id)
{
	return !id.high && !id.low;
}

/* For a process that reads ids without end: text that is not hex still gives its id, but is not
 * kept, so the id prints as hex. Call it before there are other threads. */
void id_forget_text(void);
