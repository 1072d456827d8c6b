/* The network service: ports, addresses and routers. */
#include "framework/database.h"
#include "framework/work.h"
#include "services/services.h"

static void find_free_address(const struct request *request)
{
	PYTHIA_SPAN(span, "find free address");
	PYTHIA_INT(&span, "prefix_length", 22 + request->project % 3);
	database_read("ip_allocations", 1);
}

static void allocate_address(const struct request *request, const char *subnet)
{
	PYTHIA_SPAN(span, "allocate address");
	PYTHIA_STRING(&span, "subnet", subnet);
	find_free_address(request);
	database_write("ip_allocations");
}

static void apply_security_groups(const struct request *request)
{
	PYTHIA_SPAN(span, "apply security groups");
	PYTHIA_INT(&span, "rules", 4 + request->project % 9);
	work_ms(4);
}

static void bind_port(const struct request *request)
{
	PYTHIA_SPAN(span, "bind port");
	PYTHIA_STRING(&span, "segment_type", request->project % 3 ? "vxlan" : "vlan");
	apply_security_groups(request);
	database_write("port_bindings");
}

static bool reload_dhcp(const struct request *request)
{
	PYTHIA_SPAN(span, "reload dhcp");
	unsigned leases = 10 + request->project * 7;
	PYTHIA_INT(&span, "leases", leases);
	work_ms(leases);
	return true;
}

static bool create_port(const struct request *request)
{
	PYTHIA_SPAN(span, "create port");
	allocate_address(request, "private");
	bind_port(request);
	PYTHIA_EVENT(event, "port active");
	task_detach(reload_dhcp, request);
	return true;
}

static void remove_flows(void)
{
	PYTHIA_SPAN(span, "remove flows");
	work_ms(6);
}

static void release_address(void)
{
	PYTHIA_SPAN(span, "release address");
	database_write("ip_allocations");
}

static bool delete_port(const struct request *request)
{
	PYTHIA_SPAN(span, "delete port");
	remove_flows();
	PYTHIA_EVENT(event, "port down");
	release_address();
	database_write("ports");
	task_detach(reload_dhcp, request);
	return true;
}

static void extend_port_details(unsigned ports)
{
	PYTHIA_SPAN(span, "extend port details");
	PYTHIA_INT(&span, "ports", ports);
	work_ms(14);
}

static bool list_ports(const struct request *request)
{
	PYTHIA_SPAN(span, "list ports");
	PYTHIA_BOOL(&span, "all_projects", request->user == 0);
	database_read("ports", request->page_size);
	extend_port_details(request->page_size);
	return true;
}

static void find_gateway(const struct request *request)
{
	PYTHIA_SPAN(span, "find gateway port");
	PYTHIA_BOOL(&span, "high_availability", request->project % 3 == 1);
	database_read("router_ports", 1);
}

static void add_nat_rules(void)
{
	PYTHIA_SPAN(span, "add nat rules");
	work_ms(16);
}

static void announce_address(void)
{
	PYTHIA_SPAN(span, "announce address");
	work_ms(12);
}

static void update_router(const struct request *request)
{
	PYTHIA_SPAN(span, "update router");
	PYTHIA_BOOL(&span, "distributed", request->project % 2);
	find_gateway(request);
	add_nat_rules();
	PYTHIA_EVENT(event, "address reachable");
	announce_address();
}

static bool create_floating_ip(const struct request *request)
{
	PYTHIA_SPAN(span, "create floating ip");
	allocate_address(request, "public");
	update_router(request);
	database_write("floating_ips");
	return true;
}

static const struct rpc_method methods[] = {
	{ "create_port", create_port },
	{ "delete_port", delete_port },
	{ "list_ports", list_ports },
	{ "create_floating_ip", create_floating_ip },
	{ 0 },
};

struct service network = { .name = "neutron", .methods = methods };
