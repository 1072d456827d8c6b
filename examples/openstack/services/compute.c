/* The compute manager, which builds and destroys servers. Its build semaphore is what makes some
 * requests slow. */
#include <err.h>
#include <errno.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "framework/database.h"
#include "framework/notifier.h"
#include "framework/work.h"
#include "services/hypervisor.h"
#include "services/services.h"

static struct {
	sem_t slots;
	int limit;
	atomic_int wanted; /* by builds that hold a slot or wait for one */
} builds;

void compute_configure(unsigned max_concurrent_builds)
{
	builds.limit = (int)max_concurrent_builds;
	if (sem_init(&builds.slots, 0, max_concurrent_builds))
		err(EXIT_FAILURE, "cannot make the build semaphore");
}

static void acquire_build_slot(const struct request *request)
{
	PYTHIA_SPAN(span, "wait for build semaphore");
	int excess = ++builds.wanted - builds.limit;
	PYTHIA_INT(&span, "queue_length", excess > 0 ? excess : 0);
	PYTHIA_INT(&span, "max_concurrent_builds", builds.limit);
	PYTHIA_INT(&span, "vcpus", request_flavor(request)->vcpus);
	PYTHIA_INT(&span, "user_id", request->user);
	TEMP_FAILURE_RETRY(sem_wait(&builds.slots));
}

static void release_build_slot(void)
{
	builds.wanted--;
	sem_post(&builds.slots);
}

static void save_state(const char *state)
{
	PYTHIA_SPAN(span, "save instance state");
	PYTHIA_STRING(&span, "vm_state", state);
	database_write("instances");
}

static void fit_numa_cells(const struct flavor *flavor)
{
	PYTHIA_SPAN(span, "fit numa cells");
	PYTHIA_INT(&span, "vcpus", flavor->vcpus);
	work_ms(2);
}

static void claim_resources(const struct flavor *flavor)
{
	PYTHIA_SPAN(span, "claim resources");
	PYTHIA_INT(&span, "ram_mb", flavor->ram_mb);
	fit_numa_cells(flavor);
	database_write("compute_nodes");
}

static bool allocate_network(const struct request *request)
{
	PYTHIA_SPAN(span, "allocate network");
	return rpc_call(&network, "create_port", request);
}

static bool build_resources(const struct request *request)
{
	PYTHIA_SPAN(span, "build resources");
	struct task networking;
	task_fork(&networking, allocate_network, request);
	bool has_disk = hypervisor_create_disk(request);
	return task_join(&networking) && has_disk;
}

static bool build_instance(const struct request *request)
{
	PYTHIA_SPAN(span, "build instance");
	PYTHIA_STRING(&span, "image_format", request_image(request)->format);
	claim_resources(request_flavor(request));
	if (!build_resources(request))
		return false;
	hypervisor_spawn(request);
	PYTHIA_EVENT(event, "instance running");
	return true;
}

static bool build_within_limit(const struct request *request)
{
	PYTHIA_SPAN(span, "locked build");
	PYTHIA_INT(&span, "image_size_mb", request_image(request)->size_mb);
	acquire_build_slot(request);
	bool succeeded = build_instance(request);
	release_build_slot();
	return succeeded;
}

static void check_group_policy(const struct request *request)
{
	PYTHIA_SPAN(span, "check group policy");
	PYTHIA_BOOL(&span, "anti_affinity", request->project % 4 == 0);
	work_ms(1);
}

static bool start_instance(const struct request *request)
{
	PYTHIA_SPAN(span, "start instance");
	PYTHIA_STRING(&span, "zone", request_zone(request));
	check_group_policy(request);
	return build_within_limit(request);
}

static bool build_and_run_instance(const struct request *request)
{
	PYTHIA_SPAN(span, "build and run instance");
	PYTHIA_STRING(&span, "flavor", request_flavor(request)->name);
	PYTHIA_INT(&span, "project_id", request->project);
	database_read("instances", 1);
	bool succeeded = start_instance(request);
	save_state(succeeded ? "active" : "error");
	notify(request);
	return succeeded;
}

static bool deallocate_network(const struct request *request)
{
	PYTHIA_SPAN(span, "deallocate network");
	return rpc_call(&network, "delete_port", request);
}

static bool terminate_instance(const struct request *request)
{
	PYTHIA_SPAN(span, "terminate instance");
	PYTHIA_STRING(&span, "flavor", request_flavor(request)->name);
	hypervisor_destroy(request);
	bool succeeded = deallocate_network(request);
	save_state("deleted");
	notify(request);
	return succeeded;
}

static const struct rpc_method methods[] = {
	{ "build_and_run_instance", build_and_run_instance },
	{ "terminate_instance", terminate_instance },
	{ 0 },
};

struct service compute = { .name = "nova-compute", .methods = methods };
