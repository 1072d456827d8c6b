/* Traces written as text, and assembled as real ones are:
 *
 *     "root 0-100; root>call 10-90, client; call>answer 20-80, server, host=db-1, rows=3"
 *
 * A semicolon ends a span. It starts with "PARENT>ID START-END" and goes on, after commas, with
 * kinds, flags, "error" and KEY=VALUE. The keys trace, name, service and host set those fields;
 * others make string attributes. A span is named after its id and runs in the service "web". */
#pragma once

#include "trace/trace_set.h"

/* A zeroed one is empty and ready. */
struct sketch {
	struct trace_set set;
	struct warnings warnings;
};

/* Each call's spans go into a trace of their own, unless they name one. */
__attribute__((format(printf, 2, 3))) void sketch_add(struct sketch *sketch, const char *format,
                                                      ...);
struct trace *sketch_assemble(struct sketch *sketch); /* returns the traces in order of start */
struct trace *sketch_trace(struct sketch *sketch, const char *text); /* adds and assembles */
void sketch_free(struct sketch *sketch);

struct span *find_span(const struct trace *trace, const char *name); /* or fails the test */

/* Compares the trace with a form like "root(first second(nested)) orphan?". */
void check_forest(const char *row, const struct trace *trace, const char *want);
void check_text(const char *row, const char *got, const char *want);
