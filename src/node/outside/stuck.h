/* Finds the threads of requests that never end, and those that spin, in their kernel's samples. The
 * verdict on them is that of native/stalls. */
#pragma once

#include "node/native/stalls/stalls.h"
#include "node/outside/requests/flows.h"
#include "node/outside/scene.h"

typedef VEC(struct server_thread) suspect_list; /* copies, whose pointers mean nothing */

/* Quick, for while the flows are lent. */
suspect_list stuck_list_suspects(const struct flows *flows, int64_t now_ns);
/* Replaces the stragglers. It reads /proc, which disturbs nobody. */
void stuck_examine(const struct outside_scene *scene, const suspect_list *suspects, int64_t now_ns,
                   struct stalls *stalls);
