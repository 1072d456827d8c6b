/* How many requests a sampled trace stands for. */
#pragma once

#include "trace/trace.h"

/* From OpenTelemetry's threshold (tracestate ot=th:...) or Jaeger's probabilistic sampler.param, on
 * the outermost span that has either. 1 if none has. */
double sampling_weight(const struct trace *trace);
/* The attributes that it reads, besides the trace state. */
bool sampling_reads_key(const struct symbol *key);

/* The digits of the threshold in a W3C tracestate; empty if it has no valid one. */
struct slice sampling_threshold(const char *trace_state);
/* Writes the threshold as OpenTelemetry does, so that a saved trace keeps its weight. The span has
 * no extras yet. */
void sampling_mark(struct span *root, double weight, struct arena *arena);
