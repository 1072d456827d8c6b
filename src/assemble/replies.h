/* Replies: how long a request or a message lasted is known only from what came back.
 *
 * A message is an instant that nobody waits for, until it is answered. It then lasts until its last
 * reply, and belongs to the call that took the first one, since that is where the waiting was. */
#pragma once

#include "assemble/request.h"

/* `by_id` leads into `spans`, of which this request's are those from `first` up to `end`. */
void replies_apply(const struct request *request, const struct map *by_id, struct span *spans,
                   size_t first, size_t end);
