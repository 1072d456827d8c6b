/* The processes that carry the agent, and their patches. */
#pragma once

#include "node/native/attendance.h"
#include "node/native/discovery.h"

struct crew_member {
	struct target *target;
	const struct symbol *service;
	uint32_t slot, serial; /* in the region */
	bool has_patches;      /* or may have; they are to be removed */
	bool is_refused;       /* it has the library, and must not be patched */
	bool is_let_go;        /* before the others; it is then refused too */
	bool is_patched;
	bool is_held; /* before its main(), until it has its patches */
	uint32_t modules_revision, probes_revision; /* that its patches are for */
	size_t probe_count;                         /* in place */
	int64_t put_off_ns; /* since when it could not be stopped for its patches; else 0 */
	int64_t ended_ns;   /* one that has ended is kept a while, for its addresses; else 0 */
};

struct met_module {
	const struct symbol *service;
	struct module *module;
};

struct crew {
	struct probes *probes;
	const struct native_options *options;
	struct module_cache *modules;
	VEC(struct crew_member) members;
	uint32_t serials[WIRE_PROCESSES]; /* per slot, of the process that was last dealt with */
	struct map hooked_services, followed_calls; /* sets; the latter of calls by address */
	struct map searched_points; /* by service and name: whether it is on only for a while */
	struct map known_modules;   /* per service */
	VEC(struct met_module) met_modules; /* the same, as a list */
	VEC(struct module *) programs;      /* of the services that probes are for */
	struct attendance attendance;
	pid_list let_go; /* since the plane last asked */
	struct warnings warnings;
	int64_t longest_pause_ns;
	size_t peak_probes;
	bool was_behind;      /* with its patches, at the last observation */
	int64_t caught_up_ns; /* on the clock of the spans */
	bool is_leaving;      /* nothing more is patched */
};

void crew_free(struct crew *crew);

/* Takes in the process that holds this slot, whose id is `pid` here; and patches it. */
void crew_enlist(struct crew *crew, uint32_t slot, pid_t pid, bool is_checked);
/* Notes the processes that have ended, and the libraries that have come or gone. */
void crew_refresh(struct crew *crew);
/* Brings all patches up to date with the probes. */
void crew_patch(struct crew *crew);
/* On a crowded host, a stop can fail for a while. Whether its patches have been put off for less
 * than `patience_ns`, and may still come. */
bool crew_awaits_patches(const struct crew_member *member, int64_t patience_ns);
/* Puts off the observation's `switched_ns` while a process waits for its patches, as a throttled
 * one may. A survey that went ahead without them would find nothing beneath its place. */
void crew_allow_for_late_patches(struct crew *crew, struct observation *observation);

/* Whether its requests are those of its sockets, and not the SDK's. */
bool crew_has_hooked(const struct crew *crew, const struct symbol *service);
struct crew_member *crew_find(struct crew *crew, pid_t pid); /* among the living; or NULL */
/* The same, but without waiting for crew_refresh() to see that it has ended. */
struct crew_member *crew_find_living(struct crew *crew, pid_t pid);
/* NULL unless it lives and may be sampled. */
const struct crew_member *crew_owner_of_ring(const struct crew *crew, size_t ring);
/* That process, or else any of its service, whose addresses a forked child shares; or NULL. */
const struct target *crew_target_for(const struct crew *crew, const struct symbol *service,
                                     pid_t pid);
