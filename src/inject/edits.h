/* Writes and removes the jumps of slots, in short stops of the whole target. */
#pragma once

#include "inject/target.h"
#include "wire/agent.h"

struct edit {
	const struct wire_slot *slot;
	bool places;     /* the jump; else it restores the original */
	bool is_blocked; /* a thread may go on from within the five bytes */
	bool is_settled, is_done;
};

typedef VEC(struct edit) edit_list;

bool slot_is_in_place(const struct target *target, const struct wire_slot *slot);
bool slot_is_intact(const struct target *target, const struct wire_slot *slot); /* as in its file */
/* Restores first. An edit stays undone if the code is not as it expects, or if it stays blocked.
 * This reorders the list. */
int edits_apply(struct target *target, edit_list *edits, struct error *err);
