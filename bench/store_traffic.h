/* An endless stream of spans as OpenTelemetry's SDKs make them: random ids, times to the
 * nanosecond, and five attributes, two of them random. There are ten routes and five services. */
#pragma once

#include "store/store.h"

struct span_batch traffic_spans(size_t first, size_t count, size_t spans_per_trace);
struct trace_id traffic_trace_id(uint64_t trace);
const struct symbol *traffic_route(uint64_t number);
struct request_row traffic_row(const struct span *root, size_t spans_per_trace);
