/* Takes Pythia out of a process, from outside whatever Pythia controls it.
 *
 * The agent is dismissed first, so that no patch can follow. A controller that runs then restores
 * the code itself, which keeps its audit log whole; otherwise that is done here. */
#pragma once

#include "oversight/presence.h"

enum eviction_outcome {
	EVICTION_BY_CONTROLLER,
	EVICTION_BY_US,
	EVICTION_FROM_KERNEL, /* it was only followed with eBPF */
	EVICTION_NEEDLESS,    /* it was dormant */
	EVICTION_NOT_INSTRUMENTED,
	/* These are failures. */
	EVICTION_NO_PROCESS,
	EVICTION_FORBIDDEN,
	EVICTION_FAILED,
};

struct eviction {
	struct audit_process process;
	enum eviction_outcome outcome;
	struct controller controller;
	size_t patch_count; /* that it had */
	struct error cause; /* of a failure */
};

typedef VEC(struct eviction) eviction_list;

/* Appends the outcome for the process, and for each descendant that the same Pythia has entered. */
void evict(pid_t pid, struct module_cache *cache, const watcher_list *watchers, eviction_list *out);
