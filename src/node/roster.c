#include "node/roster.h"

#include <limits.h>

#include "audit/log.h"
#include "base/clock.h"
#include "base/map.h"
#include "node/process_resource.h"
#include "node/procfs.h"

/* How long an idle process may take to name its service before the default name counts. */
#define NAMING_NS (200 * NS_PER_MS)

static struct wire_region *shared_of(const struct roster *roster)
{
	return roster->catalog->region->shared;
}

void roster_init(struct roster *roster, struct catalog *catalog)
{
	roster->catalog = catalog;
	roster->start_ns = monotonic_ns();
	roster->pid_namespace = wire_pid_namespace();
}

static void note_arrival(struct roster *roster, size_t slot)
{
	const struct wire_process *process = &shared_of(roster)->processes[slot];
	struct arrival arrival = {
		.slot = slot,
		.serial = roster->members[slot].serial,
		.pid = roster->members[slot].pid,
		.forked_from = (pid_t)(wire_load(&process->forked_from) & INT_MAX),
		.pid_namespace = wire_load(&process->pid_namespace),
		.executable = region_name(roster->catalog->region, wire_load(&process->executable)),
		.seen_ns = unix_ns(),
	};
	vec_push(&roster->arrivals, arrival);
}

/* NULL if the slot is free. */
static struct member *find_member(struct roster *roster, size_t slot, int64_t now_ns)
{
	struct member *member = &roster->members[slot];
	if (member->serial)
		return member;

	const struct wire_process *process = &shared_of(roster)->processes[slot];
	uint32_t serial = wire_load(&process->serial);
	if (!serial)
		return NULL;
	uint32_t pid = wire_load(&process->pid);
	*member = (struct member){
		.serial = serial,
		.pid = (pid_t)(pid & INT_MAX),
		.is_visible = wire_load(&process->pid_namespace) == roster->pid_namespace,
		.first_seen_ns = now_ns,
	};
	roster->seen_count++;
	if (audit_is_on())
		note_arrival(roster, slot);
	return member;
}

void roster_take_arrivals(struct roster *roster, int64_t now_ns, arrival_list *out)
{
	for (size_t slot = 0; slot < WIRE_PROCESSES; slot++)
		find_member(roster, slot, now_ns);
	vec_for_each(arrival, &roster->arrivals)
		vec_push(out, *arrival);
	roster->arrivals.count = 0;
}

void roster_locate(struct roster *roster, uint16_t slot, uint32_t serial, pid_t pid, int64_t now_ns)
{
	struct member *member = find_member(roster, slot, now_ns);
	if (!member || member->serial != serial)
		return;
	member->pid = pid;
	member->is_visible = member->is_located = true;
}

const struct resource *roster_resource(struct roster *roster, uint16_t slot,
                                       const struct symbol *service, int64_t now_ns)
{
	struct member *member = slot < WIRE_PROCESSES ? find_member(roster, slot, now_ns) : NULL;
	if (!member)
		return NULL;
	if (member->resource && member->resource->service == service)
		return member->resource;

	const struct symbol *executable = region_name(
		roster->catalog->region, wire_load(&shared_of(roster)->processes[slot].executable));
	bool names_process = ++roster->resource_count <= OWN_RESOURCES_MAX;
	member->resource = names_process
	                           ? process_resource(service, executable ?: service, member->pid)
	                           : process_resource(service, NULL, 0);
	return member->resource;
}

/* Returns whether the process still exists. */
static bool sample_cpu_time(struct roster *roster, struct member *member)
{
	int64_t cpu_ns = procfs_cpu_ns(member->pid);
	if (cpu_ns < 0)
		return false;
	/* One that is older than this run has used most of its time before. */
	int64_t limit_ns = member->cpu_ns ? INT64_MAX : monotonic_ns() - roster->start_ns;
	roster->cpu_ns += MIN(MAX(cpu_ns - member->cpu_ns, 0), limit_ns);
	member->cpu_ns = cpu_ns;
	return true;
}

/* Of two members with one pid, the earlier has called exec. The CPU clock runs on. */
static void end_predecessor(struct roster *roster, struct map *by_pid, uint32_t slot,
                            int64_t now_ns)
{
	uint32_t other = map_get_or_add(by_pid, roster->members[slot].pid, 0, slot);
	if (other == slot)
		return;
	bool is_later = (int32_t)(roster->members[slot].serial - roster->members[other].serial) > 0;
	uint32_t later = is_later ? slot : other, earlier = is_later ? other : slot;
	map_set(by_pid, roster->members[slot].pid, 0, later);
	roster->members[later].cpu_ns =
		MAX(roster->members[later].cpu_ns, roster->members[earlier].cpu_ns);
	roster->ended_ns[earlier] = now_ns;
}

static void name_service(struct roster *roster, uint32_t slot)
{
	catalog_service(roster->catalog, wire_load(&shared_of(roster)->processes[slot].service));
}

void roster_name_all(struct roster *roster)
{
	for (uint32_t slot = 0; slot < WIRE_PROCESSES; slot++) {
		if (roster->members[slot].serial)
			name_service(roster, slot);
	}
}

bool roster_poll(struct roster *roster, int64_t now_ns)
{
	struct map by_pid = { 0 };
	for (uint32_t slot = 0; slot < WIRE_PROCESSES; slot++) {
		const struct member *member = find_member(roster, slot, now_ns);
		if (member && member->is_visible)
			end_predecessor(roster, &by_pid, slot, now_ns);
	}
	map_free(&by_pid);

	bool any_ended = false;
	for (uint32_t slot = 0; slot < WIRE_PROCESSES; slot++) {
		struct member *member = &roster->members[slot];
		if (!member->serial)
			continue;
		if (member->is_visible && !roster->ended_ns[slot] &&
		    !sample_cpu_time(roster, member))
			roster->ended_ns[slot] = now_ns;
		if (now_ns - member->first_seen_ns >= NAMING_NS || roster->ended_ns[slot])
			name_service(roster, slot);
		any_ended |= roster->ended_ns[slot] != 0;
	}
	return any_ended;
}

void roster_release_ended(struct roster *roster)
{
	struct wire_region *shared = shared_of(roster);
	for (size_t ring = 0; ring < WIRE_RINGS; ring++) {
		uint32_t slot = wire_load(&shared->ring_owners[ring]) - 1;
		if (slot < WIRE_PROCESSES && roster->ended_ns[slot])
			wire_store(&shared->ring_owners[ring], 0);
	}
	for (size_t slot = 0; slot < WIRE_PROCESSES; slot++) {
		if (!roster->ended_ns[slot])
			continue;
		roster->ended_ns[slot] = 0;
		roster->members[slot] = (struct member){ 0 };
		wire_store(&shared->processes[slot].serial, 0);
		wire_store(&shared->processes[slot].pid, 0);
	}
}
