#include "result/wait_summary.h"

bool wait_is_for_child(const struct wait_summary *wait)
{
	return wait->kind == WAIT_LOCK &&
	       (wait->system_call == SYMBOL("wait4") || wait->system_call == SYMBOL("waitid"));
}

enum cause wait_cause(const struct wait_summary *wait)
{
	const struct blocker *blocker = &wait->blocker;
	switch (wait->kind) {
	case WAIT_CPU:
	case WAIT_SLEEP:
		return CAUSE_CODE;
	case WAIT_LOCK:
		return blocker->is_neighbour ? CAUSE_NEIGHBOUR : CAUSE_CODE;
	case WAIT_RUNQUEUE: /* behind its own threads, it has more of those than processors */
		return blocker->name && !blocker->is_neighbour ? CAUSE_CONFIGURATION
		                                               : CAUSE_NEIGHBOUR;
	case WAIT_THROTTLED:
		return CAUSE_CPU_LIMIT;
	case WAIT_PAGE_FAULT:
		return CAUSE_MEMORY;
	case WAIT_DISK:
		return CAUSE_DISK;
	case WAIT_NETWORK:
		return CAUSE_NETWORK;
	default:
		return CAUSE_UNKNOWN;
	}
}

const char *cause_name(enum cause cause)
{
	static const char *const names[] = {
		[CAUSE_CODE] = "code",
		[CAUSE_NEIGHBOUR] = "neighbour",
		[CAUSE_CPU_LIMIT] = "cpu_limit",
		[CAUSE_MEMORY] = "memory",
		[CAUSE_DISK] = "disk",
		[CAUSE_NETWORK] = "network",
		[CAUSE_CONFIGURATION] = "configuration",
	};
	return names[cause];
}

const char *cause_layer(enum cause cause)
{
	if (cause == CAUSE_UNKNOWN)
		return NULL;
	return cause == CAUSE_CODE ? "local" : "system";
}
