/* A callee names the client span as its parent. If functions were recorded within that span, the
 * one that waited for the reply would lie beside the callee and outlast it, and so take its place
 * on the critical path. The callee therefore moves beneath that function. */
#pragma once

#include "assemble/request.h"

/* `by_id` leads into `spans`, of which this request's are those from `first` up to `end`. */
void waiters_adopt_callees(const struct map *by_id, struct span *spans, size_t first, size_t end);
