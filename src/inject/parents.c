#include "inject/parents.h"

#include "inject/x86_64/system_calls.h"

static bool has_children(pid_t pid, pid_t tid)
{
	struct buffer children = { 0 };
	bool has_any = proc_read(pid, tid, "children", &children) == 0 && children.length > 0;
	buffer_free(&children);
	return has_any;
}

void parents_move_to_end(pid_t pid, tid_list *tids)
{
	size_t childless = 0;
	vec_for_each(each, tids) {
		pid_t tid = *each;
		if (has_children(pid, tid))
			continue;
		*each = tids->items[childless];
		tids->items[childless++] = tid;
	}
}

bool parents_expose_others(pid_t pid, pid_t tid)
{
	if (!has_children(pid, tid))
		return false;
	tid_list tids = { 0 };
	proc_threads(pid, &tids);
	bool exposes = false;
	vec_for_each(other, &tids) {
		struct system_call call;
		if (*other == tid || exposes || has_children(pid, *other))
			continue;
		/* One that is running may be waiting again in a moment. */
		exposes = !proc_system_call(pid, *other, &call) ||
		          system_call_fails_after_stop(&call);
	}
	vec_free(&tids);
	return exposes;
}
