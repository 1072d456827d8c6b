#include "node/native/attendance.h"

#include "inject/patches.h"
#include "inject/trail.h"

#define REMEMBERED_MAX 65536

void attendance_free(struct attendance *attendance)
{
	vec_free(&attendance->awaited);
	vec_free(&attendance->visitors);
	map_free(&attendance->entered);
	map_free(&attendance->injections);
}

void attendance_begin_injection(struct attendance *attendance, const struct target *target,
                                enum injection_cause cause)
{
	static const char *const causes[] = {
		[INJECTION_NAMED] = "named",
		[INJECTION_DESCENDANT] = "descendant",
		[INJECTION_PEER] = "peer",
	};
	struct audit_entry entry;
	if (!trail_begin(&entry, "inject", target))
		return;
	json_write_string(&entry.json, "cause", causes[cause]);
	json_write_bool(&entry.json, "has_library", target->agent);
	audit_end(&entry);
	map_set(&attendance->injections, target->pid, 0, cause);
}

void attendance_fail_injection(struct attendance *attendance, const struct target *target,
                               const char *reason)
{
	map_remove(&attendance->injections, target->pid, 0);
	trail_see_memory(target);
	struct audit_entry entry;
	if (!trail_begin(&entry, "inject_failed", target))
		return;
	json_write_string(&entry.json, "reason", reason);
	audit_end(&entry);
}

/* Returns whether it was entered before, in another program. */
static bool remember(struct attendance *attendance, const struct audit_process *process)
{
	struct map *entered = &attendance->entered;
	bool is_known = map_get(entered, process->pid, process->start_ticks) != MAP_MISSING;
	if (entered->count == REMEMBERED_MAX)
		map_clear(entered);
	if (process->start_ticks)
		map_set(entered, process->pid, process->start_ticks, 0);
	return is_known;
}

static void write_way_in(struct attendance *attendance, struct json_writer *json, pid_t pid,
                         const struct arrival *arrival, bool has_executed)
{
	uint32_t cause = map_get(&attendance->injections, pid, 0);
	map_remove(&attendance->injections, pid, 0);
	if (cause != MAP_MISSING) {
		json_write_string(json, "how", cause == INJECTION_PEER ? "spread" : "ptrace");
	} else if (arrival->forked_from) {
		json_write_string(json, "how", "fork");
		json_write_int(json, "parent", arrival->forked_from);
	} else {
		json_write_string(json, "how", has_executed ? "exec" : "preload");
	}
}

static void log_departure(const struct visitor *visitor, const char *reason)
{
	struct audit_entry entry;
	json_write_string(audit_begin(&entry, "leave", &visitor->process), "reason", reason);
	audit_end(&entry);
}

/* Returns whether there was a visitor with the id of this arrival. */
static bool see_off_predecessor(struct attendance *attendance, const struct arrival *arrival)
{
	size_t count = attendance->visitors.count, kept = 0;
	vec_for_each(visitor, &attendance->visitors) {
		if (arrival_is_same_process(&visitor->arrival, arrival))
			log_departure(visitor, "exec");
		else
			attendance->visitors.items[kept++] = *visitor;
	}
	attendance->visitors.count = kept;
	return kept < count;
}

static bool has_agent(const struct attendance *attendance, pid_t pid)
{
	return procfs_maps_file(pid, collector_region(attendance->collector)->fd);
}

static void admit_visitor(struct attendance *attendance, const struct arrival *arrival)
{
	bool has_executed = see_off_predecessor(attendance, arrival);
	bool is_foreign = arrival->pid_namespace != wire_pid_namespace();
	pid_t pid = is_foreign ? procfs_find_process(arrival->pid_namespace, arrival->pid)
	                       : arrival->pid;
	struct visitor visitor = { *arrival, trail_identify(pid) };
	visitor.process.pid = pid ?: arrival->pid;
	has_executed |= remember(attendance, &visitor.process);
	/* By now it may be running another program. */
	visitor.process.name = arrival->executable;
	visitor.process.executable = NULL;

	struct audit_entry entry;
	struct json_writer *json =
		audit_begin_at(&entry, "enter", &visitor.process, arrival->seen_ns);
	write_way_in(attendance, json, pid, arrival, has_executed);
	json_write_bool(json, "is_examined", false);
	if (!pid)
		json_write_int(json, "pid_namespace", (int64_t)arrival->pid_namespace);
	audit_end(&entry);
	if (visitor.process.start_ticks && !has_agent(attendance, pid) && procfs_program_id(pid))
		log_departure(&visitor, trail_fate(&visitor.process));
	else
		vec_push(&attendance->visitors, visitor);
}

static int compare_serials(const void *left, const void *right)
{
	return (int32_t)(((const struct arrival *)left)->serial -
	                 ((const struct arrival *)right)->serial);
}

static void gather(struct attendance *attendance)
{
	collector_take_arrivals(attendance->collector, &attendance->awaited);
	vec_sort(&attendance->awaited, compare_serials);
}

/* Its earlier programs go into the log first. Zeroed if it is not there. */
static struct arrival take_arrival(struct attendance *attendance, uint32_t serial)
{
	gather(attendance);
	struct arrival own = { 0 };
	vec_for_each(arrival, &attendance->awaited)
		own = arrival->serial == serial ? *arrival : own;
	size_t kept = 0;
	vec_for_each(arrival, &attendance->awaited) {
		if (arrival_is_same_process(arrival, &own) && compare_serials(arrival, &own) < 0)
			admit_visitor(attendance, arrival);
		else if (arrival->serial != serial)
			attendance->awaited.items[kept++] = *arrival;
	}
	attendance->awaited.count = kept;
	return own;
}

void attendance_enter(struct attendance *attendance, struct target *target, uint32_t serial)
{
	if (!audit_is_on())
		return;
	struct arrival arrival = take_arrival(attendance, serial);
	struct audit_process process = trail_identify(target->pid);
	bool has_executed = see_off_predecessor(attendance, &arrival);
	has_executed |= remember(attendance, &process);
	struct audit_entry entry;
	struct json_writer *json = trail_begin(&entry, "enter", target);
	write_way_in(attendance, json, target->pid, &arrival, has_executed);
	json_write_bool(json, "is_examined", true);
	audit_end(&entry);

	trail_see_memory(target);
	site_list inherited = { 0 }; /* to look at them is to log them */
	patches_list(target, &inherited, &(struct error){ 0 });
	vec_free(&inherited);
}

static bool holds_slot(const struct attendance *attendance, const struct arrival *arrival)
{
	const struct wire_region *shared = collector_region(attendance->collector)->shared;
	return wire_load(&shared->processes[arrival->slot].serial) == arrival->serial;
}

void attendance_settle(struct attendance *attendance, const uint32_t *greeted)
{
	if (!audit_is_on())
		return;
	gather(attendance);
	size_t kept = 0;
	vec_for_each(arrival, &attendance->awaited) {
		if (greeted && greeted[arrival->slot] != arrival->serial &&
		    holds_slot(attendance, arrival))
			attendance->awaited.items[kept++] = *arrival;
		else
			admit_visitor(attendance, arrival);
	}
	attendance->awaited.count = kept;

	kept = 0;
	vec_for_each(visitor, &attendance->visitors) {
		if (holds_slot(attendance, &visitor->arrival))
			attendance->visitors.items[kept++] = *visitor;
		else
			log_departure(visitor, trail_fate(&visitor->process));
	}
	attendance->visitors.count = kept;
}

void attendance_finish(struct attendance *attendance)
{
	attendance_settle(attendance, NULL);
	vec_for_each(visitor, &attendance->visitors) {
		const char *fate = trail_fate(&visitor->process);
		log_departure(visitor, strcmp(fate, "exit") == 0 ? fate : "out_of_reach");
	}
	attendance->visitors.count = 0;
}
