/* What the parts of a trail share. */
#pragma once

#include "binary/x86_64/detour.h"
#include "inject/trail.h"

struct trail_site {
	struct site site;
	uint64_t detour;
	uint8_t original[DETOUR_JUMP_BYTES], jump[DETOUR_JUMP_BYTES];
	bool is_in_place; /* as far as the log knows */
};

struct trail_write {
	uint32_t site;
	int64_t time_ns;
	uint8_t before[DETOUR_JUMP_BYTES], after[DETOUR_JUMP_BYTES];
};

struct trail {
	struct audit_process process;
	VEC(struct trail_site) sites;
	struct map sites_by_slot; /* by its address and its detour's */
	struct map mappings;      /* a set, by address and size */
	uint32_t agent_mappings;  /* that have been read from the agent's list */

	/* Of the pause that is under way. */
	VEC(struct trail_write) writes;
	size_t stopped_threads;
	int64_t longest_stop_ns, stopped_at_ns;
};
