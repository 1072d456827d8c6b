#include "inject/journal.h"

#include "binary/x86_64/detour.h"
#include "inject/islands.h"
#include "inject/trail.h"

#define HEAD_BYTES offsetof(struct wire_agent, slots)
#define DETOUR_ALIGNMENT 16

#define WRITE_THROUGH(journal, field)                                                              \
	write_through(journal, &(journal)->agent->field, sizeof((journal)->agent->field))

static int write_through(const struct journal *journal, const void *field, size_t size)
{
	uint64_t offset = (const char *)field - (const char *)journal->agent;
	return target_write(journal->target, journal->target->agent + offset, field, size);
}

/* All that a detour depends on, besides the address. */
static uint64_t slot_key(const struct wire_slot *slot)
{
	struct slice original = { (const char *)slot->original, slot->length };
	uint64_t hook = slot->kind == WIRE_SLOT_HOOK ? slot->probe : 0;
	return hash_pair(slice_hash(original), hook << 8 | slot->kind);
}

static bool is_sound(const struct wire_slot *slot)
{
	return slot->length >= DETOUR_JUMP_BYTES && slot->length <= WIRE_WINDOW_MAX &&
	       (slot->kind != WIRE_SLOT_HOOK || slot->probe < WIRE_HOOKS_MAX);
}

static int read_journal(struct journal *journal)
{
	const struct target *target = journal->target;
	struct wire_agent *agent = journal->agent;
	int status = target_read(target, target->agent, agent, HEAD_BYTES);
	if (status)
		return status;
	bool is_unused = !agent->version && !agent->slot_count;
	if ((agent->version != WIRE_AGENT_VERSION && !is_unused) ||
	    agent->slot_count > WIRE_SLOTS || agent->island_count > WIRE_ISLANDS)
		return -EPROTO;
	status = target_read(target, target->agent + HEAD_BYTES, agent->slots,
	                     agent->slot_count * sizeof(struct wire_slot));
	for (uint32_t i = 0; i < agent->slot_count && !status; i++) {
		const struct wire_slot *slot = &agent->slots[i];
		if (!is_sound(slot))
			return -EPROTO;
		map_set(&journal->slots_by_key, slot->address, slot_key(slot), i);
	}
	return status;
}

int journal_open(struct journal *journal, struct target *target, struct error *err)
{
	/* Not cleared: it is large, and mostly unused. */
	struct wire_agent *agent = memory_resize(NULL, 1, sizeof(*agent));
	*journal = (struct journal){ .target = target, .agent = agent };
	int status = read_journal(journal);
	if (status == -EPROTO)
		return error_set(err, status,
		                 "the agent in process %d is damaged or of another version",
		                 target->pid);
	if (status)
		return error_set(err, status, "cannot read the agent in process %d: %s",
		                 target->pid, strerror(-status));
	return 0;
}

void journal_close(struct journal *journal)
{
	free(journal->agent);
	map_free(&journal->slots_by_key);
}

static int find_island(struct journal *journal, const struct mapped_module *module, size_t *out,
                       struct error *err)
{
	struct wire_agent *agent = journal->agent;
	for (*out = 0; *out < agent->island_count; ++*out) {
		const struct wire_island *island = &agent->islands[*out];
		if ((uint64_t)island->used + DETOUR_BYTES_MAX <= island->size &&
		    island_reaches(island->address, module))
			return 0;
	}
	if (agent->island_count == WIRE_ISLANDS)
		return -ENOSPC;
	int status = island_map(journal->target, module, &agent->islands[*out], err);
	if (status)
		return status;
	agent->island_count++;
	status = WRITE_THROUGH(journal, islands[*out]);
	return status ? status : WRITE_THROUGH(journal, island_count);
}

static bool write_detour(const struct wire_agent *agent, struct wire_slot *slot,
                         struct detour *detour)
{
	struct slice window = { (const char *)slot->original, slot->length };
	uint32_t number = agent->slot_count;
	slot->detour = detour->address;
	if (slot->kind == WIRE_SLOT_CALL) {
		slot->resume = slot->address + slot->length;
		if (!detour_prepare_call(detour, window, slot->address))
			return false;
		detour_jump(detour, agent->stubs + (uint64_t)WIRE_STUB_BYTES * number);
		return true;
	}
	if (slot->kind == WIRE_SLOT_ENTRY)
		detour_store_number(detour, number);
	detour_jump(detour, slot->kind == WIRE_SLOT_ENTRY ? agent->entry_handler
	                                                  : agent->hooks[slot->probe]);
	slot->resume = detour->address + detour->length;
	return detour_move(detour, window, slot->address);
}

static int store_detour(const struct target *target, const struct detour *detour)
{
	int status = target_write(target, detour->address, detour->bytes, detour->length);
	struct audit_entry entry;
	if (status || !trail_begin(&entry, "detour", target))
		return status;
	audit_write_address(&entry.json, "address", detour->address);
	audit_write_bytes(&entry.json, "bytes", detour->bytes, detour->length);
	audit_end(&entry);
	return 0;
}

static int add_slot(struct journal *journal, struct wire_slot *slot, size_t island_index,
                    uint32_t *out)
{
	struct wire_agent *agent = journal->agent;
	struct wire_island *island = &agent->islands[island_index];
	struct detour detour = { .address = island->address + island->used };
	if (!write_detour(agent, slot, &detour))
		return 0;
	uint32_t number = agent->slot_count++;
	island->used += roundup(detour.length, DETOUR_ALIGNMENT);
	agent->slots[number] = *slot;
	int status = WRITE_THROUGH(journal, islands[island_index]);
	if (!status)
		status = store_detour(journal->target, &detour);
	if (!status)
		status = WRITE_THROUGH(journal, slots[number]);
	if (!status)
		status = WRITE_THROUGH(journal, slot_count);
	map_set(&journal->slots_by_key, slot->address, slot_key(slot), number);
	*out = number;
	return status;
}

static bool agent_handles(const struct wire_agent *agent, const struct patch *patch)
{
	switch (patch->kind) {
	case WIRE_SLOT_CALL:
		return agent->stubs;
	case WIRE_SLOT_ENTRY:
		return agent->entry_handler;
	case WIRE_SLOT_HOOK:
		return patch->probe < WIRE_HOOKS_MAX && agent->hooks[patch->probe];
	}
	return false;
}

int journal_slot_for(struct journal *journal, const struct patch *patch, uint32_t *out,
                     struct error *err)
{
	*out = SLOT_NONE;
	struct wire_slot slot = {
		.probe = patch->probe,
		.kind = patch->kind,
		.length = patch->window.length,
		.address = patch->window.start + patch->module.bias,
	};
	if (patch->window.obstacle || !is_sound(&slot) || !agent_handles(journal->agent, patch))
		return 0;
	struct slice code = module_code(patch->module.module, patch->window.start);
	if (code.length < slot.length)
		return 0;
	memcpy(slot.original, code.data, slot.length);
	*out = map_get(&journal->slots_by_key, slot.address, slot_key(&slot));
	if (*out != SLOT_NONE || journal->agent->slot_count == WIRE_SLOTS)
		return 0;
	size_t island;
	int status = find_island(journal, &patch->module, &island, err);
	if (status)
		return status == -ENOSPC ? 0 : status;
	return add_slot(journal, &slot, island, out);
}

int journal_assign(struct journal *journal, uint32_t number, uint32_t probe)
{
	struct wire_agent *agent = journal->agent;
	struct wire_slot *slot = &agent->slots[number];
	if (slot->kind == WIRE_SLOT_HOOK && agent->originals[probe] != slot->resume) {
		agent->originals[probe] = slot->resume;
		return WRITE_THROUGH(journal, originals[probe]);
	}
	if (slot->probe == probe)
		return 0;
	slot->probe = probe;
	return WRITE_THROUGH(journal, slots[number].probe);
}

bool journal_has_island_at(const struct target *target, uint64_t address)
{
	struct wire_island islands[WIRE_ISLANDS];
	uint64_t table = target->agent + offsetof(struct wire_agent, islands);
	if (!target->agent || target_read(target, table, islands, sizeof(islands)))
		return false;
	for (size_t i = 0; i < WIRE_ISLANDS; i++) {
		if (address - islands[i].address < islands[i].size)
			return true;
	}
	return false;
}
