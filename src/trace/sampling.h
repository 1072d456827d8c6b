/* How many requests a sampled trace stands for. */
#pragma once

#include "trace/trace.h"

/* From OpenTelemetry's threshold (tracestate ot=th:...) or Jaeger's probabilistic sampler.param, on
 * the outermost span that has either. 1 if none has. */
double sampling_weight(const struct trace *trace);
/* The attributes that it reads, besides the trace state. */
bool sampling_reads_key(const struct symbol *key);
