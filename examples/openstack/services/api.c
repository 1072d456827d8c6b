/* The API, where each type of request has its root. */
#include "framework/database.h"
#include "framework/notifier.h"
#include "framework/work.h"
#include "services/middleware.h"
#include "services/services.h"

static bool finish(struct pythia_span *root, bool succeeded, unsigned items)
{
	if (succeeded)
		middleware_respond(items);
	else
		pythia_fail(root);
	return succeeded;
}

static void look_up_flavor(const struct flavor *flavor)
{
	PYTHIA_SPAN(span, "look up flavor");
	PYTHIA_STRING(&span, "flavor", flavor->name);
	database_read("flavors", 1);
}

static bool look_up_image(const struct request *request)
{
	PYTHIA_SPAN(span, "look up image");
	PYTHIA_STRING(&span, "image", request_image(request)->name);
	return rpc_call(&images, "show", request);
}

static void load_key_pair(const struct request *request)
{
	PYTHIA_SPAN(span, "load key pair");
	PYTHIA_STRING(&span, "key_type", request->user % 4 ? "ssh" : "x509");
	database_read("key_pairs", 1);
}

static void decode_user_data(const struct request *request)
{
	PYTHIA_SPAN(span, "decode user data");
	PYTHIA_INT(&span, "user_data_bytes", request->user % 5 * 700);
	work_ms(1);
}

static bool check_server_spec(const struct request *request)
{
	PYTHIA_SPAN(span, "check server spec");
	look_up_flavor(request_flavor(request));
	load_key_pair(request);
	decode_user_data(request);
	return look_up_image(request);
}

static bool choose_host(const struct request *request)
{
	PYTHIA_SPAN(span, "choose host");
	PYTHIA_STRING(&span, "zone", request_zone(request));
	return rpc_call(&scheduler, "select_destination", request);
}

static bool provision_server(const struct request *request)
{
	PYTHIA_SPAN(span, "provision server");
	PYTHIA_INT(&span, "project_id", request->project);
	quota_reserve(request, "cores", request_flavor(request)->vcpus);
	if (!choose_host(request))
		return false;
	PYTHIA_EVENT(event, "server scheduled");
	return rpc_call(&compute, "build_and_run_instance", request);
}

static bool server_create(const struct request *request)
{
	PYTHIA_SKELETON(root, "server create");
	PYTHIA_STRING(&root, "flavor", request_flavor(request)->name);
	PYTHIA_STRING(&root, "image", request_image(request)->name);
	bool succeeded = middleware_admit(request, "servers:create") &&
	                 check_server_spec(request) && provision_server(request);
	return finish(&root, succeeded, 1);
}

static void query_cell(const char *cell, unsigned rows)
{
	PYTHIA_SPAN(span, "query cell");
	PYTHIA_STRING(&span, "cell", cell);
	database_read("instances", rows);
	database_read("instance_metadata", rows);
}

static bool query_buried_servers(const struct request *request)
{
	PYTHIA_SPAN(span, "query buried servers");
	query_cell("cell0", request->page_size / 10);
	return true;
}

static void join_faults(const struct request *request)
{
	PYTHIA_SPAN(span, "join faults");
	PYTHIA_INT(&span, "servers", request->page_size);
	work_ms(12);
}

static void merge_pages(const struct request *request)
{
	PYTHIA_SPAN(span, "merge pages");
	PYTHIA_STRING(&span, "sort_key", request->user % 2 ? "created_at" : "name");
	work_ms(3);
}

static bool gather_servers(const struct request *request)
{
	PYTHIA_SPAN(span, "gather servers");
	struct task buried;
	task_fork(&buried, query_buried_servers, request);
	query_cell("cell1", request->page_size);
	join_faults(request);
	if (!task_join(&buried))
		return false;
	PYTHIA_EVENT(event, "all cells answered");
	merge_pages(request);
	return true;
}

static bool add_addresses(const struct request *request)
{
	PYTHIA_SPAN(span, "add addresses");
	return rpc_call(&network, "list_ports", request);
}

static bool server_list(const struct request *request)
{
	PYTHIA_SKELETON(root, "server list");
	PYTHIA_INT(&root, "limit", request->page_size);
	bool succeeded = middleware_admit(request, "servers:index") && gather_servers(request) &&
	                 add_addresses(request);
	return finish(&root, succeeded, request->page_size);
}

static void check_lock(const struct request *request)
{
	PYTHIA_SPAN(span, "check server lock");
	PYTHIA_BOOL(&span, "is_admin", request->user == 0);
	database_read("instances", 1);
}

static bool retire_server(const struct request *request)
{
	PYTHIA_SPAN(span, "retire server");
	check_lock(request);
	database_write("instances");
	PYTHIA_EVENT(event, "marked as deleting");
	if (!rpc_call(&compute, "terminate_instance", request))
		return false;
	quota_release(request, "cores");
	return true;
}

static bool server_delete(const struct request *request)
{
	PYTHIA_SKELETON(root, "server delete");
	bool succeeded = middleware_admit(request, "servers:delete") && retire_server(request);
	return finish(&root, succeeded, 0);
}

static bool allocate_floating_ip(const struct request *request)
{
	PYTHIA_SPAN(span, "allocate floating ip");
	quota_reserve(request, "floating_ips", 1);
	return rpc_call(&network, "create_floating_ip", request);
}

static bool floating_ip_create(const struct request *request)
{
	PYTHIA_SKELETON(root, "floating ip create");
	bool succeeded =
		middleware_admit(request, "floating_ips:create") && allocate_floating_ip(request);
	return finish(&root, succeeded, 1);
}

static bool provision_volume(const struct request *request)
{
	PYTHIA_SPAN(span, "provision volume");
	quota_reserve(request, "gigabytes", request->volume_gb);
	if (!rpc_call(&volumes, "create_volume", request))
		return false;
	notify(request);
	return true;
}

static bool volume_create(const struct request *request)
{
	PYTHIA_SKELETON(root, "volume create");
	PYTHIA_INT(&root, "size_gb", request->volume_gb);
	bool succeeded = middleware_admit(request, "volumes:create") && provision_volume(request);
	return finish(&root, succeeded, 1);
}

static const struct rpc_method methods[] = {
	{ "server create", server_create }, { "server list", server_list },
	{ "server delete", server_delete }, { "floating ip create", floating_ip_create },
	{ "volume create", volume_create }, { 0 },
};

struct service api = { .name = "nova-api", .methods = methods, .is_public = true };
