/* The server's module for its nodes: a hub, the task that steps it, and its routes. It needs the
 * API's role, and is freed when the server closes. */
#pragma once

#include "control/loop.h"
#include "server/analyst/analyst.h"

/* Of `loop`, it takes the strategy and the budget. */
int fleet_start(struct server *server, struct analyst *analyst, struct loop_options loop,
                struct error *err);
