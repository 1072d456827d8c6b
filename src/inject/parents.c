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
	struct buffer children = { 0 };
	bool has_any = false;
	char *rest = proc_read(pid, tid, "children", &children) ? NULL : children.data;
	for (size_t looked = 0; rest && !has_any; looked++) {
		pid_t child = (pid_t)strtol(rest, &rest, 10);
		if (!child)
			break;
		has_any = looked == ZOMBIES_MAX || !has_ended(child);
	}
	buffer_free(&children);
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
