/* An event log: rows of (request, machine, time, task, event, item), kept in a few bytes each.
 *
 * Readers fill it (see read_options.log) and settle it, which corrects its clocks and finds its
 * segments. From then on it never changes, and any number of threads may read it. */
#pragma once

#include "trace/execution.h"
#include "trace/skew.h"
#include "trace/trace_set.h"

struct event_log;

struct event_log *event_log_new(void);
void event_log_free(struct event_log *log); /* accepts NULL */

size_t event_log_request_count(const struct event_log *log); /* 0 if no input was an event log */

/* Call once, after the last row. Clocks are corrected unless `skew`, which gets the offsets, is
 * NULL. What had to be mended or set aside leaves a warning. */
void event_log_settle(struct event_log *log, struct skew *skew, struct warnings *warnings);

/* The requests, in order of their start, as segments. It borrows the log. */
struct execution_source event_log_source(const struct event_log *log);

/* How far apart two machines' clocks may still be; 0 if nothing suggests that they are. */
int64_t event_log_clock_error_ns(const struct event_log *log);

/* Adds a root per request, a span per task and a child per segment. They owe nothing to the log. */
void event_log_add_spans(const struct event_log *log, struct trace_set *set);
