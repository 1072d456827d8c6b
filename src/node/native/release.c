#include "node/native/release.h"

#include <unistd.h>

#include "inject/target_dismissal.h"
#include "inject/trail.h"
#include "node/dismissals.h"

/* Returns whether no patch of ours is left. */
static bool restore(struct crew *crew, struct crew_member *member, const char *reason)
{
	struct error err;
	int rc =
		member->ended_ns || !member->has_patches ? 0 : patches_remove(member->target, &err);
	if (rc && rc != -ESRCH)
		warnings_add(&crew->warnings,
		             "%s (pid %d) keeps its probes, which record nothing; attach again or "
		             "use `pythia detach` to remove them: %s",
		             member->service->text, member->target->pid, err.message);
	crew->longest_pause_ns = MAX(crew->longest_pause_ns, member->target->longest_pause_ns);
	member->is_refused = true;
	member->has_patches = false;
	trail_leave(member->target, reason);
	return !rc;
}

static void let_go(struct crew *crew, struct crew_member *member, struct wire_dismissal order)
{
	member->is_let_go = true;
	collector_let_go(crew->probes->collector, member->slot);
	vec_push(&crew->let_go, member->target->pid);
	order.is_done = restore(crew, member, order.by_pid ? "dismissed" : "taken_over");
	if (order.by_pid && order.is_done)
		target_write_dismissal(member->target, order);
}

bool release_if_dismissed(struct crew *crew, struct crew_member *member)
{
	if (member->is_let_go || member->ended_ns)
		return member->is_let_go;
	struct wire_dismissal order = target_read_dismissal(member->target);
	if (target_is_taken_over(member->target)) {
		order = (struct wire_dismissal){ 0 };
		member->has_patches = false; /* they are the other's */
	} else if (!order.by_pid) {
		return false;
	}
	target_log_dismissal(member->target, order);
	dismissals_add(member->target->pid, order, &crew->warnings);
	let_go(crew, member, order);
	return true;
}

void release_if_born_dismissed(struct crew *crew, struct crew_member *member)
{
	if (!dismissals_cover(member->target->pid))
		return;
	struct wire_dismissal order = { .by_pid = getpid(), .by_uid = getuid() };
	target_write_dismissal(member->target, order);
	let_go(crew, member, order);
}

void release_all(struct crew *crew)
{
	crew->is_leaving = true;
	vec_for_each(member, &crew->members) {
		if (!release_if_dismissed(crew, member))
			restore(crew, member, "detach");
	}
}
