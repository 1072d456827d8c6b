/* Joins the threads' timelines to requests, by thread and time: see trace/wait.h for the result. */
#pragma once

#include "assemble/kernel/timelines.h"
#include "trace/trace_set.h"

/* Gives the spans of an assembled set their kernel spans and their metrics. A span's thread is its
 * `thread`; within the process of its resource's "process.pid", if that is in another PID
 * namespace. `event_cost_ns` is what each kernel event has cost its thread, for span.probe_cost_ns.
 */
void weave(struct timelines *timelines, struct trace_set *set, double event_cost_ns);
