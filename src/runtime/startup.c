/* What happens when the library is loaded, which is before any site is registered, and at fork. */
#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

#include "runtime/mapping.h"
#include "runtime/names.h"
#include "runtime/service_name.h"
#include "runtime/sites.h"
#include "runtime/thread.h"

static const char *executable_name(char path[static PATH_MAX])
{
	ssize_t length = readlink("/proc/self/exe", path, PATH_MAX - 1);
	if (length <= 0)
		return program_invocation_short_name;
	path[length] = '\0';
	return basename(path);
}

static uint64_t *word_wiped_on_fork(void)
{
	void *page = mmap(NULL, sizeof(uint64_t), PROT_READ | PROT_WRITE,
	                  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (page == MAP_FAILED)
		return NULL;
	/* If this is refused, start_child() still covers fork(). */
	madvise(page, sizeof(uint64_t), MADV_WIPEONFORK);
	return page;
}

/* A child starts outside any request, like a new thread. It joins now, while it has one thread. */
static void start_child(void)
{
	thread.position = (struct position){ 0 };
	wire_store(process.identity, 0);
	process_join();
}

static bool join_node(struct wire_region *region)
{
	char path[PATH_MAX], service[WIRE_NAME_MAX + 1];
	const char *executable = executable_name(path);
	process = (struct process){
		.region = region,
		.clock = region->clock,
		.executable = names_intern(region, executable),
		.identity = word_wiped_on_fork(),
	};
	if (!process.identity || !threads_prepare() ||
	    !sites_serve(service_name_from_environment(service, sizeof(service), executable)))
		return false;

	pthread_atfork(NULL, NULL, start_child);
	process_join();
	return true;
}

__attribute__((constructor)) static void start(void)
{
	int saved_errno = errno;
	struct wire_region *region = mapping_open();
	if (region && !join_node(region)) {
		process = (struct process){ 0 };
		munmap(region, sizeof(*region));
	}
	errno = saved_errno;
}
