/* Who the target is, its pauses, and its patches. */
#include <limits.h>
#include <unistd.h>

#include "inject/proc.h"
#include "inject/trail_state.h"

#define PF_EXITING 0x4

struct audit_process trail_identify(pid_t pid)
{
	struct audit_process process = { .pid = pid };
	struct proc_stat stat;
	if (proc_stat(pid, pid, &stat))
		return process;
	process.start_ticks = stat.start_time;
	process.uid = (uid_t)proc_number(pid, pid, "status", "\nUid:", (uid_t)-1);

	struct buffer name = { 0 };
	if (proc_read(pid, pid, "comm", &name) == 0)
		process.name = symbol_intern(slice_trim(buffer_slice(&name)));
	buffer_free(&name);
	char link[32], path[PATH_MAX];
	snprintf(link, sizeof(link), "/proc/%d/exe", pid);
	ssize_t length = readlink(link, path, sizeof(path));
	if (length > 0)
		process.executable = symbol_intern((struct slice){ path, length });
	return process;
}

const char *trail_fate(const struct audit_process *process)
{
	struct proc_stat stat;
	bool lives = proc_stat(process->pid, process->pid, &stat) == 0 &&
	             stat.start_time == process->start_ticks && !(stat.flags & PF_EXITING);
	return lives ? "exec" : "exit";
}

struct trail *trail_new(pid_t pid)
{
	if (!audit_is_on())
		return NULL;
	struct trail *trail = NEW(struct trail, 1);
	trail->process = trail_identify(pid);
	return trail;
}

void trail_free(struct trail *trail)
{
	if (!trail)
		return;
	vec_free(&trail->sites);
	vec_free(&trail->writes);
	map_free(&trail->sites_by_slot);
	map_free(&trail->mappings);
	free(trail);
}

struct json_writer *trail_begin(struct audit_entry *entry, const char *event,
                                const struct target *target)
{
	return target->trail ? audit_begin(entry, event, &target->trail->process) : NULL;
}

static void write_site(struct json_writer *json, const struct trail_site *known)
{
	const struct site *site = &known->site;
	json_write_string(json, "kind", site_kind_name(site->kind));
	audit_write_address(json, "address", site->address);
	audit_write_symbol(json, "module", site->module);
	audit_write_address(json, "module_address", site->module_address);
	audit_write_symbol(json, "symbol", site->function);
	if (site->kind == WIRE_SLOT_CALL)
		audit_write_symbol(json, "callee", site->callee);
	audit_write_address(json, "detour", known->detour);
}

/* For a patch that we did not write at this moment. `reason` may be NULL. */
static void log_standing(const struct trail *trail, const char *event,
                         const struct trail_site *known, const char *reason)
{
	struct audit_entry entry;
	struct json_writer *json = audit_begin(&entry, event, &trail->process);
	write_site(json, known);
	audit_write_bytes(json, "original", known->original, sizeof(known->original));
	audit_write_bytes(json, "patched", known->jump, sizeof(known->jump));
	if (reason)
		json_write_string(json, "reason", reason);
	audit_end(&entry);
}

static uint32_t index_of(struct trail *trail, const struct wire_slot *slot)
{
	uint32_t index = map_get_or_add(&trail->sites_by_slot, slot->address, slot->detour,
	                                trail->sites.count);
	if (index == trail->sites.count) {
		struct trail_site fresh = { .site = { slot->kind, .address = slot->address },
			                    .detour = slot->detour };
		memcpy(fresh.original, slot->original, sizeof(fresh.original));
		vec_push(&trail->sites, fresh);
	}
	return index;
}

/* NULL if it is still there. */
static const char *why_gone(const struct target *target, const struct trail_site *known)
{
	uint8_t code[DETOUR_JUMP_BYTES];
	int status = target_read(target, known->site.address, code, sizeof(code));
	if (status)
		return status == -ESRCH ? trail_fate(&target->trail->process) : "unmapped";
	if (memcmp(code, known->jump, sizeof(code)) == 0)
		return NULL;
	return memcmp(code, known->original, sizeof(code)) == 0 ? "found_restored" : "overwritten";
}

void trail_see_slot(const struct target *target, const struct wire_slot *slot, bool is_in_place)
{
	struct trail *trail = target->trail;
	if (!trail)
		return;
	uint32_t index = index_of(trail, slot);
	struct trail_site *known = &trail->sites.items[index];
	if (!known->is_in_place)
		known->site = site_describe(target, slot);
	if (is_in_place && !known->is_in_place) {
		target_read(target, slot->address, known->jump, sizeof(known->jump));
		log_standing(trail, "inherit", known, NULL);
	} else if (!is_in_place && known->is_in_place) {
		log_standing(trail, "lapse", known, why_gone(target, known));
	}
	known->is_in_place = is_in_place;
}

void trail_note_stop(const struct target *target, int64_t duration_ns)
{
	struct trail *trail = target->trail;
	if (!trail)
		return;
	if (!trail->stopped_threads++)
		trail->stopped_at_ns = unix_ns() - duration_ns;
	trail->longest_stop_ns = MAX(trail->longest_stop_ns, duration_ns);
}

void trail_note_write(const struct target *target, const struct wire_slot *slot,
                      const uint8_t *before, const uint8_t *after)
{
	if (!target->trail)
		return;
	struct trail_write write = { index_of(target->trail, slot), .time_ns = unix_ns() };
	memcpy(write.before, before, sizeof(write.before));
	memcpy(write.after, after, sizeof(write.after));
	vec_push(&target->trail->writes, write);
}

static void log_write(struct trail *trail, const struct trail_write *write)
{
	struct trail_site *known = &trail->sites.items[write->site];
	known->is_in_place = memcmp(write->after, known->original, sizeof(write->after)) != 0;
	if (known->is_in_place)
		memcpy(known->jump, write->after, sizeof(known->jump));

	struct audit_entry entry;
	struct json_writer *json = audit_begin_at(&entry, known->is_in_place ? "patch" : "restore",
	                                          &trail->process, write->time_ns);
	write_site(json, known);
	audit_write_bytes(json, "before", write->before, sizeof(write->before));
	audit_write_bytes(json, "after", write->after, sizeof(write->after));
	audit_end(&entry);
}

void trail_end_pause(const struct target *target, const char *purpose)
{
	struct trail *trail = target->trail;
	if (!trail || !trail->stopped_threads)
		return;
	struct audit_entry entry;
	struct json_writer *json =
		audit_begin_at(&entry, "pause", &trail->process, trail->stopped_at_ns);
	json_write_string(json, "purpose", purpose);
	json_write_int(json, "threads", (int64_t)trail->stopped_threads);
	json_write_micros(json, "duration_us", trail->longest_stop_ns);
	audit_end(&entry);
	vec_for_each(write, &trail->writes)
		log_write(trail, write);
	trail->writes.count = trail->stopped_threads = 0;
	trail->longest_stop_ns = 0;
}

void trail_leave(struct target *target, const char *reason)
{
	struct trail *trail = target->trail;
	if (!trail)
		return;
	trail_see_memory(target);
	const char *fate = target_has_ended(target) ? trail_fate(&trail->process) : NULL;
	size_t remaining = 0;
	vec_for_each(known, &trail->sites) {
		if (!known->is_in_place)
			continue;
		const char *gone = fate ?: why_gone(target, known);
		log_standing(trail, gone ? "lapse" : "remain", known, gone);
		remaining += !gone;
	}
	struct audit_entry entry;
	struct json_writer *json = audit_begin(&entry, "leave", &trail->process);
	json_write_string(json, "reason", fate ?: reason);
	json_write_int(json, "patches_remaining", (int64_t)remaining);
	audit_end(&entry);
	trail_free(trail);
	target->trail = NULL;
}
