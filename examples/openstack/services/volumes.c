/* The block storage service. */
#include "framework/database.h"
#include "framework/work.h"
#include "services/services.h"

static void choose_pool(const struct request *request)
{
	PYTHIA_SPAN(span, "choose pool");
	PYTHIA_DOUBLE(&span, "oversubscription", request->volume_gb > 50 ? 2.5 : 1.0);
	PYTHIA_STRING(&span, "volume_type", request->volume_gb > 50 ? "standard" : "fast");
	database_read("storage_pools", 4);
}

static void reserve_extents(unsigned size_gb)
{
	PYTHIA_SPAN(span, "reserve extents");
	PYTHIA_INT(&span, "extents", size_gb * 256);
	work_ms(22);
}

static void zero_header(void)
{
	PYTHIA_SPAN(span, "zero header");
	work_ms(15);
}

static void create_logical_volume(const struct request *request)
{
	PYTHIA_SPAN(span, "create logical volume");
	PYTHIA_INT(&span, "size_gb", request->volume_gb);
	reserve_extents(request->volume_gb);
	zero_header();
}

static bool create_encryption_key(const struct request *request)
{
	PYTHIA_SPAN(span, "create encryption key");
	PYTHIA_INT(&span, "key_bits", request->project % 2 ? 256 : 512);
	work_ms(9);
	return true;
}

static bool prepare_storage(const struct request *request)
{
	PYTHIA_SPAN(span, "prepare storage");
	struct task key;
	task_fork(&key, create_encryption_key, request);
	create_logical_volume(request);
	return task_join(&key);
}

static void set_io_limits(const struct request *request)
{
	PYTHIA_SPAN(span, "set io limits");
	PYTHIA_INT(&span, "max_iops", 100 + 30 * request->volume_gb);
	work_ms(3);
}

static void export_target(const struct request *request)
{
	PYTHIA_SPAN(span, "export target");
	PYTHIA_STRING(&span, "protocol", request->project % 2 ? "iscsi" : "nvme-tcp");
	work_ms(11);
}

static bool create_volume(const struct request *request)
{
	PYTHIA_SPAN(span, "create volume");
	PYTHIA_STRING(&span, "zone", request_zone(request));
	choose_pool(request);
	if (!prepare_storage(request))
		return false;
	set_io_limits(request);
	export_target(request);
	database_write("volumes");
	PYTHIA_EVENT(event, "volume available");
	return true;
}

static const struct rpc_method methods[] = {
	{ "create_volume", create_volume },
	{ 0 },
};

struct service volumes = { .name = "cinder", .methods = methods };
