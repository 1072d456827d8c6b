#include "inject/parents.h"

#include "inject/x86_64/system_calls.h"

#define ZOMBIES_MAX 16 /* that are looked at, since others may be stopped meanwhile */

/* One that has ended has sent its signal, whether or not it is ever reaped. */
static bool has_ended(pid_t child)
{
	struct proc_stat stat;
	return !proc_stat(child, child, &stat) && stat.state == 'Z' && stat.thread_count <= 1;
}

bool thread_is_parent(pid_t pid, pid_t tid)
{
	tid_list children = { 0 };
	proc_children(pid, tid, &children);
	bool has_any = children.count > ZOMBIES_MAX;
	for (size_t i = 0; i < children.count && !has_any; i++)
		has_any = !has_ended(children.items[i]);
	vec_free(&children);
	return has_any;
}

void parents_move_to_end(pid_t pid, tid_list *tids)
{
	size_t childless = 0;
	vec_for_each(each, tids) {
		pid_t tid = *each;
		if (thread_is_parent(pid, tid))
			continue;
		*each = tids->items[childless];
		tids->items[childless++] = tid;
	}
}

enum exposure parents_exposure(pid_t pid, pid_t tid)
{
	if (!thread_is_parent(pid, tid))
		return EXPOSES_NONE;
	tid_list tids = { 0 };
	proc_threads(pid, &tids);
	enum exposure exposure = EXPOSES_NONE;
	vec_for_each(other, &tids) {
		struct system_call call;
		if (*other == tid || exposure == EXPOSES_WAITING || thread_is_parent(pid, *other))
			continue;
		if (!proc_system_call(pid, *other, &call))
			exposure = EXPOSES_RUNNING;
		else if (system_call_fails_after_stop(&call))
			exposure = EXPOSES_WAITING;
	}
	vec_free(&tids);
	return exposure;
}
