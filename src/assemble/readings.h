/* Turns threads' readings of their own usage into the metrics of trace/wait.h. A span's are the
 * sums over the stretches between two readings by one thread. What cannot be known is left out. */
#pragma once

#include "assemble/request.h"

/* To the request's spans, which are the batch's from `first` on. They must have their ends and
 * their other attributes. It also charges them for the readings. */
void readings_apply(const struct request *request, const struct map *by_id,
                    struct span_batch *batch, size_t first);
