#include "node/native/crew.h"

#include "base/clock.h"
#include "checkup/checkup.h"
#include "inject/trail.h"
#include "node/native/addresses.h"
#include "node/native/advised.h"
#include "node/native/hooks.h"
#include "node/native/release.h"

#define KEPT_AFTER_END_NS (5 * NS_PER_S)
#define PATCH_PATIENCE_NS (10 * NS_PER_S)

void crew_free(struct crew *crew)
{
	vec_for_each(member, &crew->members)
		target_close(member->target);
	vec_free(&crew->members);
	vec_free(&crew->programs);
	vec_free(&crew->met_modules);
	map_free(&crew->known_modules);
	map_free(&crew->hooked_services);
	map_free(&crew->followed_calls);
	map_free(&crew->searched_points);
	vec_free(&crew->let_go);
	attendance_free(&crew->attendance);
	warnings_free(&crew->warnings);
	module_cache_free(crew->modules);
}

static void meet_modules(struct crew *crew, const struct crew_member *member)
{
	struct scope scope = { crew->probes, member->service, member->target };
	size_t known_count = crew->known_modules.count;
	vec_for_each(mapped, &member->target->modules) {
		size_t count = crew->known_modules.count;
		if (map_get_or_add(&crew->known_modules, member->service->hash,
		                   (uintptr_t)mapped->module, count) != count)
			continue;
		vec_push(&crew->met_modules,
		         (struct met_module){ member->service, mapped->module });
		discover_named(scope, mapped->module, crew->options);
		advised_discover(scope, mapped->module, crew->options->queries);
	}
	if (crew->known_modules.count > known_count)
		probes_publish(crew->probes);
}

static void count_program(struct crew *crew, const struct target *target)
{
	vec_for_each(known, &crew->programs) {
		if (*known == target->modules.items[0].module)
			return;
	}
	vec_push(&crew->programs, target->modules.items[0].module);
}

static void note_outcome(struct crew *crew, struct crew_member *member, const patch_list *patches)
{
	member->probe_count = 0;
	vec_for_each(patch, patches) {
		member->probe_count += patch->is_placed && patch->kind != WIRE_SLOT_HOOK;
		if (patch->is_placed && patch->kind == WIRE_SLOT_HOOK)
			map_set(&crew->hooked_services, member->service->hash, 0, 0);
	}
	crew->peak_probes = MAX(crew->peak_probes, member->probe_count);
	if (member->probe_count ||
	    (!has_own_skeleton(member->target) &&
	     module_imports(member->target->modules.items[0].module, "listen")))
		count_program(crew, member->target);
}

/* It warns of whatever is found. */
static bool fails_checkup(struct crew *crew, const struct crew_member *member)
{
	check_list checks = { 0 };
	checkup_process(member->target->pid, crew->modules, true, &checks);
	bool refused = false;
	vec_for_each(check, &checks) {
		refused |= check->outcome == CHECK_REFUSED;
		if (check->outcome == CHECK_REFUSED && !has_own_skeleton(member->target) &&
		    target_refresh(member->target, &(struct error){ 0 }) == 0)
			warnings_add(&crew->warnings, "%s is not traced: %s %s",
			             member->service->text, check->finding, check->advice);
		else if (check->outcome == CHECK_LIMITED &&
		         module_imports(member->target->modules.items[0].module, "listen"))
			warnings_add(&crew->warnings, "%s: %s %s", member->service->text,
			             check->finding, check->advice);
	}
	vec_free(&checks);
	return refused;
}

/* Of the filters that it has installed since it was checked. Until they are approved, its agent
 * makes no system call, and neither may we in its name. */
static bool approve_filters(struct crew *crew, struct crew_member *member)
{
	const struct target *target = member->target;
	struct wire_filters filters = { 0 };
	uint64_t address = target->agent + offsetof(struct wire_agent, filters);
	if (target_read(target, address, &filters, sizeof(filters)) ||
	    filters.begun == filters.approved)
		return true;
	if (filters.begun != filters.ended)
		return false;
	member->is_refused = fails_checkup(crew, member);
	/* The agent could not look at what was accepted meanwhile. */
	addresses_note_listeners(target->pid,
	                         &collector_region(crew->probes->collector)->shared->flows);
	return !member->is_refused &&
	       !target_write(target, address + offsetof(struct wire_filters, approved),
	                     &filters.ended, sizeof(filters.ended));
}

static void patch_member(struct crew *crew, struct crew_member *member)
{
	struct target *target = member->target;
	if (member->ended_ns || member->is_refused || crew->is_leaving ||
	    !approve_filters(crew, member))
		return;
	meet_modules(crew, member);
	if (member->is_patched && member->modules_revision == target->revision &&
	    member->probes_revision == crew->probes->revision)
		return;
	if (release_if_dismissed(crew, member))
		return;

	patch_list patches = { 0 };
	hooks_list(target, &patches);
	probes_list_patches(crew->probes, member->service, target, &patches);
	struct error err;
	int rc = patches_set(target, patches.items, patches.count, &err);
	if (rc && rc != -ESRCH && rc != -EAGAIN)
		warnings_add(&crew->warnings, "cannot patch %s: %s", member->service->text,
		             err.message);

	note_outcome(crew, member, &patches);
	vec_for_each(patch, &patches) {
		if (!rc && !patch->is_placed && patch->kind == WIRE_SLOT_ENTRY)
			probes_note_displaced(crew->probes, patch);
	}
	crew->longest_pause_ns = MAX(crew->longest_pause_ns, target->longest_pause_ns);
	member->is_patched = rc != -EAGAIN;
	member->put_off_ns = member->is_patched ? 0 : member->put_off_ns ?: monotonic_ns();
	member->modules_revision = target->revision;
	member->probes_revision = crew->probes->revision;
	vec_free(&patches);
}

void crew_patch(struct crew *crew)
{
	vec_for_each(member, &crew->members)
		patch_member(crew, member);
}

bool crew_awaits_patches(const struct crew_member *member, int64_t patience_ns)
{
	return member->put_off_ns && !member->ended_ns && !member->is_refused &&
	       monotonic_ns() - member->put_off_ns < patience_ns;
}

static bool is_behind(const struct crew *crew)
{
	vec_for_each(member, &crew->members) {
		if (crew_awaits_patches(member, PATCH_PATIENCE_NS))
			return true;
	}
	return false;
}

void crew_allow_for_late_patches(struct crew *crew, struct observation *observation)
{
	if (crew->was_behind)
		crew->caught_up_ns = observation->now_ns;
	crew->was_behind = is_behind(crew);
	int64_t patched_ns = crew->was_behind ? observation->now_ns + NS_PER_S : crew->caught_up_ns;
	observation->switched_ns = MAX(observation->switched_ns, patched_ns);
}

static const struct symbol *service_of(const struct crew *crew, uint32_t slot)
{
	return collector_service_of(crew->probes->collector, slot) ?: SYMBOL("unknown");
}

/* The process may have gone on to another program since it took the slot. */
static bool holds_slot(const struct target *target, uint32_t serial)
{
	uint32_t own_serial = 0;
	int32_t status = 0;
	return target->agent && target->modules.count &&
	       !target_read(target, target->agent + offsetof(struct wire_agent, serial),
	                    &own_serial, sizeof(own_serial)) &&
	       !target_read(target, target->agent + offsetof(struct wire_agent, status), &status,
	                    sizeof(status)) &&
	       own_serial == serial && status != ENOMEM && status != ENOTSUP;
}

static void note_end(struct crew_member *member)
{
	member->ended_ns = monotonic_ns();
	trail_leave(member->target, "exec");
}

void crew_enlist(struct crew *crew, uint32_t slot, pid_t pid, bool is_checked)
{
	struct crew_member member = { .service = service_of(crew, slot),
		                      .slot = slot,
		                      .serial = crew->serials[slot] };
	struct error err;
	int rc = target_open(pid, crew->modules, &member.target, &err);
	if (rc && rc != -ESRCH && rc != -EAGAIN)
		warnings_add(&crew->warnings, "cannot probe %s: %s", member.service->text,
		             err.message);
	if (rc)
		return;
	if (!holds_slot(member.target, member.serial)) {
		target_close(member.target);
		return;
	}
	member.target->serial = member.serial;
	struct crew_member *former = crew_find(crew, pid); /* before it called exec */
	if (former)
		note_end(former);
	attendance_enter(&crew->attendance, member.target, member.serial);
	member.has_patches = true; /* it may have its parent's */
	release_if_born_dismissed(crew, &member);
	if (!member.is_let_go && !is_checked && fails_checkup(crew, &member)) {
		member.is_refused = true;
		member.has_patches = false;
	}
	vec_push(&crew->members, member);
	patch_member(crew, vec_last(&crew->members));
}

void crew_refresh(struct crew *crew)
{
	int64_t now_ns = monotonic_ns();
	size_t kept = 0;
	vec_for_each(member, &crew->members) {
		struct error err;
		if (!member->ended_ns && target_refresh(member->target, &err) == -ESRCH)
			note_end(member);
		release_if_dismissed(crew, member);
		trail_see_memory(member->target);
		const struct symbol *service =
			member->ended_ns
				? NULL
				: collector_service_of(crew->probes->collector, member->slot);
		member->is_patched &= !service || service == member->service;
		member->service = service ?: member->service;
		crew->longest_pause_ns =
			MAX(crew->longest_pause_ns, member->target->longest_pause_ns);

		if (member->ended_ns && now_ns - member->ended_ns > KEPT_AFTER_END_NS)
			target_close(member->target);
		else
			crew->members.items[kept++] = *member;
	}
	crew->members.count = kept;
}

bool crew_has_hooked(const struct crew *crew, const struct symbol *service)
{
	return map_get(&crew->hooked_services, service->hash, 0) != MAP_MISSING;
}

struct crew_member *crew_find(struct crew *crew, pid_t pid)
{
	vec_for_each(member, &crew->members) {
		if (!member->ended_ns && member->target->pid == pid)
			return member;
	}
	return NULL;
}

struct crew_member *crew_find_living(struct crew *crew, pid_t pid)
{
	struct crew_member *member = crew_find(crew, pid);
	return member && !target_has_ended(member->target) ? member : NULL;
}

const struct crew_member *crew_owner_of_ring(const struct crew *crew, size_t ring)
{
	const struct wire_region *shared = collector_region(crew->probes->collector)->shared;
	uint32_t owner = wire_load(&shared->ring_owners[ring]);
	vec_for_each(member, &crew->members) {
		if (member->slot + 1 == owner && !member->ended_ns && !member->is_refused)
			return member;
	}
	return NULL;
}

const struct target *crew_target_for(const struct crew *crew, const struct symbol *service,
                                     pid_t pid)
{
	const struct target *found = NULL;
	vec_for_each(member, &crew->members) {
		if (member->service == service && member->target->pid == pid)
			return member->target;
		if (member->service == service && (!found || !member->ended_ns))
			found = member->target;
	}
	return found;
}
