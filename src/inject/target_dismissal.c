#include "inject/target_dismissal.h"

#include "inject/trail.h"

static uint64_t address_in(const struct target *target)
{
	return target->agent + offsetof(struct wire_agent, dismissal);
}

struct wire_dismissal target_read_dismissal(const struct target *target)
{
	struct wire_dismissal dismissal;
	if (!target->agent ||
	    target_read(target, address_in(target), &dismissal, sizeof(dismissal)))
		return (struct wire_dismissal){ 0 };
	return dismissal;
}

int target_write_dismissal(const struct target *target, struct wire_dismissal dismissal)
{
	return target_write(target, address_in(target), &dismissal, sizeof(dismissal));
}

void target_log_dismissal(const struct target *target, struct wire_dismissal dismissal)
{
	struct audit_entry entry;
	if (!dismissal.by_pid || !trail_begin(&entry, "dismissal", target))
		return;
	json_write_int(&entry.json, "ordered_by_pid", dismissal.by_pid);
	json_write_int(&entry.json, "ordered_by_uid", dismissal.by_uid);
	audit_end(&entry);
}
