#include "inject/patches.h"

#include "base/clock.h"
#include "binary/x86_64/detour.h"
#include "inject/edits.h"
#include "inject/journal.h"
#include "inject/target_landmarks.h"
#include "inject/trail.h"

#define REMOVAL_TRIES 20
#define OTHER_TRACER_PATIENCE_NS (10 * NS_PER_MS)

/* The marks that `taken` holds for an address. */
enum mark {
	MARK_WINDOW,
	MARK_WAY_BACK,
};

struct plan {
	struct journal journal;
	struct map taken;
	struct map patch_of_slot;
	edit_list edits;
};

static bool is_marked(const struct plan *plan, uint64_t start, uint64_t end, enum mark mark)
{
	for (uint64_t address = start; address < end; address++) {
		if (map_get(&plan->taken, address, mark) != MAP_MISSING)
			return true;
	}
	return false;
}

/* A thread may come back from a detour long after its patch is gone, so no later jump may cover the
 * place. A call's is a return address, which lies within no window. */
static void mark_ways_back(struct plan *plan)
{
	const struct wire_agent *agent = plan->journal.agent;
	for (uint32_t i = 0; i < agent->slot_count; i++) {
		const struct wire_slot *slot = &agent->slots[i];
		if (slot->kind != WIRE_SLOT_CALL)
			map_set(&plan->taken, slot->address + slot->length, MARK_WAY_BACK, 0);
	}
}

static bool is_still_mapped(const struct target *target, const struct patch *patch, uint64_t start)
{
	const struct mapped_module *mapped = target_module_at(target, start);
	return mapped && mapped->module == patch->module.module &&
	       mapped->bias == patch->module.bias;
}

static int choose_slot(struct plan *plan, const struct patch *patch, uint32_t index,
                       struct error *err)
{
	uint64_t start = patch->window.start + patch->module.bias;
	uint64_t end = start + patch->window.length;
	if (!is_still_mapped(plan->journal.target, patch, start) ||
	    is_marked(plan, start, end, MARK_WINDOW) ||
	    is_marked(plan, start + 1, start + DETOUR_JUMP_BYTES, MARK_WAY_BACK))
		return 0;
	uint32_t slot;
	int status = journal_slot_for(&plan->journal, patch, &slot, err);
	if (status || slot == SLOT_NONE)
		return status;
	for (uint64_t address = start; address < end; address++)
		map_set(&plan->taken, address, MARK_WINDOW, 0);
	map_set(&plan->patch_of_slot, slot, 0, index);
	return journal_assign(&plan->journal, slot, patch->probe);
}

static void list_edits(struct plan *plan, struct patch *patches)
{
	const struct target *target = plan->journal.target;
	const struct wire_agent *agent = plan->journal.agent;
	bool is_worth_a_stop = false;
	for (uint32_t i = 0; i < agent->slot_count; i++) {
		const struct wire_slot *slot = &agent->slots[i];
		uint32_t index = map_get(&plan->patch_of_slot, i, 0);
		bool is_wanted = index != MAP_MISSING;
		bool is_in_place = slot_is_in_place(target, slot);
		trail_see_slot(target, slot, is_in_place);
		if (is_wanted)
			patches[index].is_placed = is_in_place;
		if (is_wanted == is_in_place)
			continue;
		vec_push(&plan->edits, (struct edit){ .slot = slot, .places = is_wanted });
		is_worth_a_stop = is_worth_a_stop || is_in_place || slot_is_intact(target, slot);
	}
	if (!is_worth_a_stop)
		plan->edits.count = 0;
}

static int apply(struct plan *plan, struct patch *patches, struct error *err)
{
	struct target *target = plan->journal.target;
	list_edits(plan, patches);
	/* The ends of the threads' stacks are taken from there. */
	int status = plan->edits.count ? target_read_maps(target, err) : 0;
	if (!status)
		status = edits_apply(target, &plan->edits, err);
	vec_for_each(edit, &plan->edits) {
		size_t slot = edit->slot - plan->journal.agent->slots;
		if (edit->places)
			patches[map_get(&plan->patch_of_slot, slot, 0)].is_placed = edit->is_done;
		else if (!edit->is_done && !status)
			status = error_set(err, -EIO, "cannot restore the code of process %d",
			                   target->pid);
	}
	return status;
}

static int plan_and_apply(struct plan *plan, struct patch *patches, size_t count, struct error *err)
{
	mark_ways_back(plan);
	for (size_t i = 0; i < count; i++) {
		int status = choose_slot(plan, &patches[i], i, err);
		if (status == -EFAULT)
			return error_set(err, status, "cannot write to the memory of process %d",
			                 plan->journal.target->pid);
		if (status)
			return status;
	}
	return apply(plan, patches, err);
}

int patches_set(struct target *target, struct patch *patches, size_t count, struct error *err)
{
	for (size_t i = 0; i < count; i++)
		patches[i].is_placed = false;
	if (count && audit_has_failed())
		return audit_check(err);
	int status = target_refresh(target, err);
	if (status || (!target->agent && !count))
		return status;
	if (!target->agent)
		return error_set(err, -ENOENT, "process %d has no agent", target->pid);
	struct plan plan = { 0 };
	status = journal_open(&plan.journal, target, err);
	if (!status)
		status = plan_and_apply(&plan, patches, count, err);
	journal_close(&plan.journal);
	map_free(&plan.taken);
	map_free(&plan.patch_of_slot);
	vec_free(&plan.edits);
	if (target_has_ended(target))
		return error_set(err, -ESRCH, "process %d has ended", target->pid);
	if (target_is_taken_over(target))
		return error_set(err, -EAGAIN, "another Pythia has process %d now", target->pid);
	return status;
}

int patches_remove(struct target *target, struct error *err)
{
	int status = -EAGAIN;
	for (int tries = 0; (status == -EAGAIN || status == -EBUSY) && tries < REMOVAL_TRIES;
	     tries++) {
		if (status == -EBUSY)
			sleep_ns(OTHER_TRACER_PATIENCE_NS);
		status = patches_set(target, &(struct patch){ 0 }, 0, err);
	}
	target_wipe_landmarks(target);
	return status;
}

int patches_list(struct target *target, site_list *out, struct error *err)
{
	if (!target->agent)
		return 0;
	struct journal journal;
	int status = journal_open(&journal, target, err);
	for (uint32_t i = 0; !status && i < journal.agent->slot_count; i++) {
		const struct wire_slot *slot = &journal.agent->slots[i];
		bool is_in_place = slot_is_in_place(target, slot);
		trail_see_slot(target, slot, is_in_place);
		if (is_in_place)
			vec_push(out, site_describe(target, slot));
	}
	journal_close(&journal);
	return status;
}
