/* How a process joins a node: when the library is loaded, which is before any site is registered;
 * at fork; or when a node that has come later says so. */
#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "runtime/agent/agent.h"
#include "runtime/agent/landmarks.h"
#include "runtime/mapping.h"
#include "runtime/names.h"
#include "runtime/service_name.h"
#include "runtime/sites.h"
#include "runtime/thread.h"

/* The name that it was started by, since one file may be several programs through links. */
static const char *executable_name(char path[static PATH_MAX])
{
	const char *started =
		(const char *)getauxval(AT_EXECFN); /* NOLINT(performance-no-int-to-ptr) */
	if (started && *started && !strstr(started, "/fd/") &&
	    strcmp(basename(started), "exe") != 0)
		return basename(started);
	ssize_t length = readlink("/proc/self/exe", path, PATH_MAX - 1);
	if (length <= 0)
		return program_invocation_short_name;
	path[length] = '\0';
	return basename(path);
}

static uint64_t *word_wiped_on_fork(void)
{
	void *page = mapping_sparse(sizeof(uint64_t));
	if (!page)
		return NULL;
	/* If this is refused, start_child() still covers fork(). */
	madvise(page, sizeof(uint64_t), MADV_WIPEONFORK);
	return page;
}

/* A child starts outside any request, like a new thread. It joins now, while it has one thread. */
static void start_child(void)
{
	thread.position = (struct position){ 0 };
	thread.origin = (struct wire_origin){ 0 };
	thread_forget_ring();
	landmarks_start_afresh();
	wire_store(process.identity, 0);
	process_join();
}

/* Threads may be calling in, and take `region` as the sign that all else is set. */
static int join_first_node(struct wire_region *region)
{
	char path[PATH_MAX], service[WIRE_NAME_MAX + 1];
	const char *executable = executable_name(path);
	const char *name = service_name_from_environment(service, sizeof(service), executable);
	int number = names_service(region, names_intern(region, name));
	process.clock = region->clock;
	process.executable = names_intern(region, executable);
	process.identity = word_wiped_on_fork();
	if (number < 0 || !process.identity || !threads_prepare() ||
	    !mapping_expose(&region->services[number], sizeof(struct wire_service))) {
		wire_add(&region->refused, 1);
		munmap(region, sizeof(*region));
		return ENOMEM;
	}
	process.service = number;
	wire_store(&process.region, region);
	sites_use_service(number);

	pthread_atfork(NULL, NULL, start_child);
	return 0;
}

static int change_node(struct wire_region *region, int fd)
{
	if (region->id_base == process.region->id_base)
		return 0;
	if (lease_holds(wire_ticks(process.clock)))
		return EBUSY;
	char path[PATH_MAX];
	process.executable = names_intern(region, executable_name(path));
	int number = sites_move(region);

	/* Until it has an identity again, threads record nothing. */
	wire_store(process.identity, PROCESS_JOINING);
	if (number < 0 || !mapping_replace(process.region, fd))
		return ENOMEM;
	process.clock = region->clock;
	sites_use_service(number);
	agent.dismissal = (struct wire_dismissal){ 0 };
	landmarks_start_afresh();
	wire_store(process.identity, 0);
	return 0;
}

static int join_node(int fd)
{
	struct wire_region *region = mapping_open_descriptor(fd);
	if (!region)
		return EPROTO;
	if (!process.region)
		return join_first_node(region);
	int code = change_node(region, fd);
	munmap(region, sizeof(*region));
	return code;
}

PYTHIA_API void pythia_agent_start(int region_fd);

void pythia_agent_start(int region_fd)
{
	int saved_errno = errno;
	agent.status = join_node(region_fd) ?: agent_prepare();
	if (!agent.status)
		process_join();
	errno = saved_errno;
}

__attribute__((constructor)) static void start(void)
{
	int saved_errno = errno;
	agent.version = WIRE_AGENT_VERSION;
	struct wire_region *region = mapping_open();
	if (region && !join_first_node(region)) {
		bool will_be_patched = wire_load(&region->patches_newcomers);
		agent.status = will_be_patched ? agent_prepare() : 0;
		process_join(); /* last, since the node may patch as soon as it knows of us */
		if (will_be_patched)
			agent_greet();
	}
	errno = saved_errno;
}
