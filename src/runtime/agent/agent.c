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

_Static_assert(WIRE_HOOK_COUNT <= WIRE_HOOKS_MAX, "the journal has room for every hook");

struct wire_agent agent;
extern struct wire_agent pythia_agent __attribute__((alias("agent"), visibility("default")));

int agent_prepare(void)
{
#define LIST_HOOK(name) agent.hooks[WIRE_HOOK_##name] = (uintptr_t)hook_##name;
	WIRE_HOOKS(LIST_HOOK)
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

	uint32_t *is_patched = &region->processes[identity_slot(identity)].is_patched;
	const struct timespec patience = { .tv_nsec = GREETING_WAIT_NS };
	for (int waits = 0; waits < GREETING_WAITS_MAX && !wire_load(is_patched) &&
	                    lease_holds(wire_ticks(process.clock));
	     waits++)
		syscall(SYS_futex, is_patched, FUTEX_WAIT, 0, &patience);
	hooks_resume_after_exec();
}
