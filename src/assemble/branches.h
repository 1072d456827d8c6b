/* Forks and joins. A branch is no span, as it would have a place on the critical path. Each span
 * that was begun directly in one tells of it by events instead: see docs/query.md. */
#pragma once

#include "assemble/request.h"

/* Gives those spans their real parents. `by_id` has the request's spans, which are the batch's from
 * `first` on; it then has each branch too, as its nearest span. */
void branches_apply(const struct request *request, struct map *by_id, struct span_batch *batch,
                    size_t first);
