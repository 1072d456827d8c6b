#include "services/hypervisor.h"

#include "framework/work.h"
#include "services/services.h"

static void verify_checksum(const struct image *image)
{
	PYTHIA_SPAN(span, "verify checksum");
	PYTHIA_INT(&span, "size_mb", image->size_mb);
	work_ms(5);
}

static bool fetch_base_image(const struct request *request)
{
	PYTHIA_SPAN(span, "fetch base image");
	PYTHIA_STRING(&span, "image", request_image(request)->name);
	if (!rpc_call(&images, "download", request))
		return false;
	verify_checksum(request_image(request));
	return true;
}

static void create_overlay(const struct flavor *flavor)
{
	PYTHIA_SPAN(span, "create overlay");
	PYTHIA_INT(&span, "disk_gb", flavor->disk_gb);
	work_ms(10);
}

static void write_config_drive(void)
{
	PYTHIA_SPAN(span, "write config drive");
	work_ms(7);
}

bool hypervisor_create_disk(const struct request *request)
{
	PYTHIA_SPAN(span, "create disk");
	if (!fetch_base_image(request))
		return false;
	create_overlay(request_flavor(request));
	write_config_drive();
	return true;
}

static void generate_domain_xml(const struct flavor *flavor)
{
	PYTHIA_SPAN(span, "generate domain xml");
	PYTHIA_STRING(&span, "machine_type", flavor->vcpus > 1 ? "q35" : "pc");
	work_ms(2);
}

static void define_domain(const struct flavor *flavor)
{
	PYTHIA_SPAN(span, "define domain");
	PYTHIA_INT(&span, "vcpus", flavor->vcpus);
	generate_domain_xml(flavor);
	work_ms(4);
}

static void attach_to_bridge(const struct request *request)
{
	PYTHIA_SPAN(span, "attach to bridge");
	PYTHIA_STRING(&span, "vif_type", request->project % 5 ? "ovs" : "bridge");
	work_ms(5);
}

static void plug_interface(const struct request *request)
{
	PYTHIA_SPAN(span, "plug interface");
	PYTHIA_INT(&span, "mtu", request->project % 3 ? 1450 : 9000);
	work_ms(3);
	PYTHIA_EVENT(event, "tap device created");
	attach_to_bridge(request);
}

static void allocate_guest_memory(const struct flavor *flavor)
{
	PYTHIA_SPAN(span, "allocate guest memory");
	PYTHIA_BOOL(&span, "huge_pages", flavor->ram_mb >= 4096);
	work_ms(9);
}

static void start_emulator(const struct flavor *flavor)
{
	PYTHIA_SPAN(span, "start emulator");
	PYTHIA_BOOL(&span, "pinned_cpus", flavor->vcpus >= 4);
	work_ms(8);
}

static void wait_for_boot(void)
{
	PYTHIA_SPAN(span, "wait for boot");
	work_ms(18);
}

static void launch_domain(const struct flavor *flavor)
{
	PYTHIA_SPAN(span, "launch domain");
	allocate_guest_memory(flavor);
	start_emulator(flavor);
	PYTHIA_EVENT(event, "guest resumed");
	wait_for_boot();
}

void hypervisor_spawn(const struct request *request)
{
	PYTHIA_SPAN(span, "spawn");
	define_domain(request_flavor(request));
	plug_interface(request);
	launch_domain(request_flavor(request));
}

static void power_off(const struct request *request)
{
	PYTHIA_SPAN(span, "power off");
	PYTHIA_BOOL(&span, "graceful", request->user % 4 != 0);
	work_ms(18);
}

static void unplug_interface(void)
{
	PYTHIA_SPAN(span, "unplug interface");
	work_ms(5);
}

static bool shred_disk(const struct request *request)
{
	PYTHIA_SPAN(span, "shred disk");
	int disk_gb = request_flavor(request)->disk_gb;
	PYTHIA_INT(&span, "disk_gb", disk_gb);
	work_ms(3 * disk_gb);
	return true;
}

void hypervisor_destroy(const struct request *request)
{
	PYTHIA_SPAN(span, "destroy domain");
	power_off(request);
	PYTHIA_EVENT(event, "guest stopped");
	unplug_interface();
	task_detach(shred_disk, request);
}
