/* Finds the threads of requests that never end, and those that spin, in their kernel's samples. The
 * verdict on them is that of native/stalls. */
#pragma once

#include "node/native/stalls/stalls.h"
#include "node/outside/requests/flows.h"
#include "node/outside/scene.h"

typedef VEC(struct server_thread) suspect_list; /* copies, whose pointers mean nothing */

/* Quick, for while the flows are lent. */
suspect_list stuck_list_suspects(const struct flows *flows, int64_t now_ns);

/* The rest read /proc, which disturbs nobody. */

/* Takes out those that have ended, or gone on unseen. Unless the flows are told, they stay suspects
 * for ever, and crowd out the later ones. */
suspect_list stuck_take_departed(suspect_list *suspects);
/* Replaces the stragglers. */
void stuck_examine(const struct outside_scene *scene, const suspect_list *suspects, int64_t now_ns,
                   struct stalls *stalls);
