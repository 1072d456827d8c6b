/* What of Pythia is in a process, found by its mappings and its memory. All of this only reads. */
#pragma once

#include "audit/log.h"
#include "inject/site.h"
#include "oversight/watchers.h"

enum presence_state {
	PRESENCE_ACTIVE,
	PRESENCE_SUSPENDED, /* its controller is stopped */
	PRESENCE_ABANDONED, /* it has patches, and nobody who would remove them */
	PRESENCE_UNKNOWN,   /* it has no controller, and cannot be looked into */
	PRESENCE_DORMANT,
};

typedef VEC(const struct symbol *) name_list;

struct presence {
	struct audit_process process;
	enum presence_state state;
	const char *mode; /* "injected", "preloaded", "sdk" or "no-inject" */
	struct controller controller;
	bool is_followed; /* by that controller's eBPF programs */
	uint64_t region;  /* its inode; 0 if it has none */

	struct target *target; /* NULL if it cannot be looked into, and then the rest is empty */
	int obstacle_code;     /* why not */
	struct error obstacle;
	site_list patches;
	name_list sdk_points; /* that are on, besides the skeleton */
	uint32_t advice_count;
};

typedef VEC(struct presence) presence_list;

/* -ENOENT if it has nothing of Pythia, -ESRCH if it has ended, -EACCES if we may not know. */
int presence_read(pid_t pid, struct module_cache *cache, struct presence *out);
void presence_free(struct presence *presence);
/* Appends its agent's, if any, and one for each other Pythia that follows it. Fails as above, but
 * not for the lack of an agent. */
int presence_list_for(pid_t pid, struct module_cache *cache, const watcher_list *watchers,
                      presence_list *out);

const char *presence_state_name(enum presence_state state);
