/* The routes by which nodes call in, and by which people see and steer a loop. */
#pragma once

#include "fleet/hub/hub.h"
#include "server/analyst/analyst.h"

/* All that the routes need of a loop, be it a hub's or that of a run in this process. */
struct steering {
	struct board *board;
	analyst_amend
		*amend; /* gives a report the loop's instrumentation; any thread may call it */
	void *context;
};

/* /points, /lineage and /live-queries. The steering must outlive the server's handlers. */
void steering_add_routes(struct server *server, struct steering *steering);
void fleet_add_routes(struct server *server, struct hub *hub);
