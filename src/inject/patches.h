/* Patches a target's code, and restores it. wire/agent.h describes what a patch is. */
#pragma once

#include "binary/sites.h"
#include "inject/site.h"

struct patch {
	enum wire_slot_kind kind;
	struct mapped_module module;
	struct window window;
	uint32_t probe;
	bool is_placed; /* the outcome */
};

/* Makes these the target's only patches, whichever node made those that it has. With none, all of
 * its code is restored. Its threads are stopped only if a byte must change, and then briefly: a
 * long list takes several stops. A patch is not placed if it overlaps an earlier one, if the code
 * differs from its file, or if a thread keeps being inside its window. */
int patches_set(struct target *target, struct patch *patches, size_t count, struct error *err);
/* Restores all of its code, and wipes its landmarks. It is patient with a target that cannot be
 * stopped at once. */
int patches_remove(struct target *target, struct error *err);
/* Appends those that are in place. It only reads. */
int patches_list(struct target *target, site_list *out, struct error *err);
