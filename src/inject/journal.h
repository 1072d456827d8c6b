/* A copy of a target's struct wire_agent, whose changes are written through. Each is made in such
 * an order that the target's is sound wherever we die. */
#pragma once

#include "base/map.h"
#include "inject/patches.h"

#define SLOT_NONE MAP_MISSING

struct journal {
	struct target *target;
	struct wire_agent *agent; /* of its slots, only those in use are there */
	struct map slots_by_key;
};

/* The journal needs closing even if this fails. */
int journal_open(struct journal *journal, struct target *target, struct error *err);
void journal_close(struct journal *journal);

/* The slot for a patch, with its detour ready: one from before, or a new one. SLOT_NONE if the
 * window can have none. */
int journal_slot_for(struct journal *journal, const struct patch *patch, uint32_t *out,
                     struct error *err);
/* Tells the agent which probe the slot now stands for. */
int journal_assign(struct journal *journal, uint32_t number, uint32_t probe);

bool journal_has_island_at(const struct target *target, uint64_t address);
