/* The processes that nodes are asked to enter. These take the hub's lock. */
#pragma once

#include "fleet/hub/state.h"

/* Those that traced requests have called on other hosts, by the joiner's last release. */
void targets_follow_calls(struct hub *hub);
/* Those that findings in other tracers' traces point to. It reads the store. */
int targets_follow_tips(struct hub *hub, struct error *err);
void targets_expire(struct hub *hub);
