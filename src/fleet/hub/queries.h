/* Queries over all nodes. Each node runs the same advice under the same label, so baggage means the
 * same on every host, and the tallies add up here. The hub is locked. */
#pragma once

#include "fleet/hub/state.h"

void queries_take(struct hub *hub, struct member *member, const struct dispatch *dispatch);
void queries_expire(struct hub *hub, int64_t now_ns);
void queries_free(struct hub *hub);
