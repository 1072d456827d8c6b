/* From the assembler's spans to one trace per request. */
#pragma once

#include "trace/trace_set.h"

/* Assembles the set. Another tracer's request can enter our processes several times, each time
 * under a parent that we never see, and so can messages that waited long. Every such entry becomes
 * a trace of its own, and is no orphan. */
void entries_assemble(struct trace_set *set);
