/* What a hub keeps in the store across restarts: the lineage, the points that are on or chosen, and
 * the processes that are asked for. */
#pragma once

#include "fleet/hub/state.h"

/* Into a new hub. Having nothing saved is no error. */
int saved_load(struct hub *hub, struct lineage *lineage, struct error *err);
/* Unless nothing has changed. For the stepping thread; it takes the lock. */
int saved_update(struct hub *hub, struct error *err);
