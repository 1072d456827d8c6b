/* The scheduler: which host should a new server run on? */
#include "framework/database.h"
#include "framework/work.h"
#include "services/services.h"

#define HOST_COUNT 24

static void load_host_states(void)
{
	PYTHIA_SPAN(span, "load host states");
	database_read("compute_nodes", HOST_COUNT);
}

static unsigned filter_by_zone(unsigned hosts, const char *zone)
{
	PYTHIA_SPAN(span, "zone filter");
	PYTHIA_STRING(&span, "zone", zone);
	work_ms(1);
	return hosts / 2;
}

static unsigned filter_by_capacity(unsigned hosts, const struct flavor *flavor)
{
	PYTHIA_SPAN(span, "capacity filter");
	PYTHIA_INT(&span, "vcpus", flavor->vcpus);
	PYTHIA_INT(&span, "ram_mb", flavor->ram_mb);
	work_ms(1);
	return hosts - flavor->vcpus;
}

static unsigned filter_by_image(unsigned hosts, const struct image *image)
{
	PYTHIA_SPAN(span, "image properties filter");
	unsigned too_small = image->size_mb / 1000;
	PYTHIA_INT(&span, "hosts_rejected", too_small);
	work_ms(1);
	return hosts - too_small;
}

static unsigned filter_hosts(const struct request *request)
{
	PYTHIA_SPAN(span, "filter hosts");
	unsigned hosts = filter_by_zone(HOST_COUNT, request_zone(request));
	hosts = filter_by_capacity(hosts, request_flavor(request));
	hosts = filter_by_image(hosts, request_image(request));
	PYTHIA_INT(&span, "hosts_left", hosts);
	return hosts;
}

static void weigh_hosts(unsigned hosts)
{
	PYTHIA_SPAN(span, "weigh hosts");
	PYTHIA_INT(&span, "candidates", hosts);
	work_ms(2);
}

static void claim_allocation(const struct flavor *flavor)
{
	PYTHIA_SPAN(span, "claim allocation");
	PYTHIA_INT(&span, "disk_gb", flavor->disk_gb);
	database_write("allocations");
}

static bool select_destination(const struct request *request)
{
	PYTHIA_SPAN(span, "select destination");
	load_host_states();
	weigh_hosts(filter_hosts(request));
	PYTHIA_EVENT(event, "host selected");
	claim_allocation(request_flavor(request));
	return true;
}

static const struct rpc_method methods[] = {
	{ "select_destination", select_destination },
	{ 0 },
};

struct service scheduler = { .name = "nova-scheduler", .methods = methods };
