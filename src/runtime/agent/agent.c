#include "runtime/agent/agent.h"

#include <errno.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/agent/channel.h"
#include "runtime/agent/hooks.h"
#include "runtime/agent/probe.h"
#include "runtime/agent/request_type.h"

#define GREETING_WAITS_MAX 100
#define GREETING_WAIT_NS 50000000
#define PAGE_BYTES_MIN ((uintptr_t)4096)
#define NO_SUCH_REQUEST (-1)

_Static_assert(WIRE_HOOK_COUNT <= WIRE_HOOKS_MAX, "the journal has room for every hook");

struct wire_agent agent;
extern struct wire_agent pythia_agent __attribute__((alias("agent"), visibility("default")));

/* The kernel reads the set before it rejects the request. */
static bool can_read_page(uintptr_t page)
{
	return page && syscall(SYS_rt_sigprocmask, NO_SUCH_REQUEST, page, NULL, sizeof(uint64_t)) &&
	       errno == EINVAL;
}

bool agent_can_read(const void *bytes, size_t size)
{
	if (!size)
		return true;
	int saved_errno = errno;
	uintptr_t start = (uintptr_t)bytes;
	bool can_read = start + size > start && agent_may_call_system();
	for (uintptr_t page = start & -PAGE_BYTES_MIN; can_read && page < start + size;
	     page += PAGE_BYTES_MIN)
		can_read = can_read_page(page);
	errno = saved_errno;
	return can_read;
}

int agent_prepare(void)
{
#define LIST_HOOK(name) agent.hooks[WIRE_HOOK_##name] = (uintptr_t)hook_##name;
	WIRE_HOOKS(LIST_HOOK)
	agent.filters.approved = agent.filters.ended; /* or the node would not have come */
	request_types_forget();
	if (!probes_prepare())
		return ENOTSUP;
	return channels_prepare() ? 0 : ENOMEM;
}

void agent_greet(void)
{
	struct wire_region *region = process.region;
	uint64_t identity = process_join();
	if (!identity)
		return;

	uint32_t *greeted = &region->processes[identity_slot(identity)].greeted;
	const struct timespec patience = { .tv_nsec = GREETING_WAIT_NS };
	for (int waits = 0; waits < GREETING_WAITS_MAX; waits++) {
		uint32_t serial = wire_load(greeted);
		if (serial == identity_serial(identity) || !lease_holds(wire_ticks(process.clock)))
			break;
		syscall(SYS_futex, greeted, FUTEX_WAIT, serial, &patience);
	}
	hooks_resume_after_exec();
}
