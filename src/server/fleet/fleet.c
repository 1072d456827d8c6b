#include "server/fleet/fleet.h"

#include "base/units.h"
#include "server/analyst/trouble.h"
#include "server/fleet/routes.h"

#define STEP_INTERVAL_NS (50 * NS_PER_MS)

struct fleet {
	struct server *server;
	struct analyst *analyst;
	const struct held_config *config;
	struct hub *hub;
	struct steering steering;
};

static void follow_config(struct fleet *fleet)
{
	const struct held_config *unneeded = analyst_config_hold(fleet->analyst);
	if (unneeded->version != fleet->config->version) {
		const struct held_config *latest = unneeded;
		hub_set_config(fleet->hub, &latest->config);
		unneeded = fleet->config;
		fleet->config = latest;
	}
	analyst_config_release(unneeded);
}

static void keep_stepping(void *context)
{
	struct fleet *fleet = context;
	struct trouble trouble = { .task = "steering the nodes" };
	while (server_wait(fleet->server, STEP_INTERVAL_NS)) {
		follow_config(fleet);
		struct error err;
		trouble_note(&trouble, hub_step(fleet->hub, &err), &err);
	}
}

static void amend(void *hub, struct report *report)
{
	hub_amend(hub, report);
}

static void stop(void *context)
{
	struct fleet *fleet = context;
	hub_close(fleet->hub);
	analyst_config_release(fleet->config);
	free(fleet);
}

int fleet_start(struct server *server, struct analyst *analyst, struct loop_options loop,
                struct error *err)
{
	struct fleet *fleet = NEW(struct fleet, 1);
	*fleet = (struct fleet){ server, analyst, .config = analyst_config_hold(analyst) };
	server_at_stop(server, stop, fleet);
	loop.config = &fleet->config->config;
	int rc = hub_open(server_store(server), loop, &fleet->hub, err);
	if (rc)
		return rc;
	fleet->steering = (struct steering){ hub_board(fleet->hub), amend, fleet->hub };
	fleet_add_routes(server, fleet->hub);
	steering_add_routes(server, &fleet->steering);
	server_add_task(server, keep_stepping, fleet);
	analyst_set_amend(analyst, amend, fleet->hub);
	return 0;
}
