/* The routes by which nodes call in, and by which people see and steer them. */
#pragma once

#include "fleet/hub/hub.h"
#include "server/server.h"

void fleet_add_routes(struct server *server, struct hub *hub);
