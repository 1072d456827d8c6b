/* The traceparent header of W3C Trace Context: 00-<trace id>-<parent id>-<flags>. */
#pragma once

#include "wire/sampling.h"

#define TRACEPARENT_LENGTH 55
#define TRACE_FLAG_SAMPLED 0x01
#define TRACE_FLAG_RANDOM 0x02

struct traceparent {
	struct wire_trace trace;
	uint64_t parent;
	uint8_t flags; /* only those above */
};

/* Accepts blanks around the value, and later versions as the standard prescribes. */
bool traceparent_parse(const char *text, struct traceparent *out);
void traceparent_format(struct traceparent value, char text[static TRACEPARENT_LENGTH + 1]);
