#include "formats/ctf/kernel/tasks.h"

#define COMMAND_MAX_BYTES 15 /* the kernel cuts a thread's name there */

struct known_task *tasks_get(struct tasks *tasks, int32_t tid)
{
	uint32_t index = map_get_or_add(&tasks->by_tid, tid, 0, tasks->list.count);
	if (index == tasks->list.count)
		vec_push(&tasks->list,
		         (struct known_task){ .task = { .tid = tid, .is_followed = tid != 0 } });
	return &tasks->list.items[index];
}

struct known_task *tasks_named_in(struct tasks *tasks, const struct ctf_event *event,
                                  const char *tid, const char *perf_tid, const char *name)
{
	const char *field = field_exists(event->payload, tid) ? tid : perf_tid;
	struct known_task *known = tasks_get(tasks, (int32_t)field_int(event->payload, field, 0));
	known->task.name = field_symbol(event->payload, name) ?: known->task.name;
	return known;
}

void tasks_learn_fork(struct tasks *tasks, const struct ctf_event *event)
{
	const bt_field *fields = event->payload;
	struct known_task *child =
		tasks_named_in(tasks, event, "child_tid", "child_pid", "child_comm");
	size_t levels = field_length(fields, "vtids");
	child->task.pid =
		field_exists(fields, "child_tid") ? (int32_t)field_int(fields, "child_pid", 0) : 0;
	child->task.inner_tid =
		levels > 1 ? (int32_t)field_element(fields, "vtids", levels - 1) : 0;
	child->is_in_call = false;
}

/* A thread is dumped once for each PID namespace that it is in. */
void tasks_learn_dump(struct tasks *tasks, const struct ctf_event *event)
{
	struct known_task *known = tasks_named_in(tasks, event, "tid", "tid", "name");
	known->task.pid = (int32_t)field_int(event->payload, "pid", known->task.pid);
	int64_t level = field_int(event->payload, "ns_level", 0);
	if (level > known->namespace_level) {
		known->namespace_level = level;
		known->task.inner_tid = (int32_t)field_int(event->payload, "vtid", 0);
	}
}

void tasks_learn_exec(struct tasks *tasks, const struct ctf_event *event)
{
	struct task *task = &tasks_named_in(tasks, event, "tid", "pid", "comm")->task;
	struct slice file = slice_of(basename(field_text(event->payload, "filename").data));
	task->pid = task->tid;
	if (file.length)
		task->name =
			symbol_intern(slice_range(file, 0, MIN(file.length, COMMAND_MAX_BYTES)));
}

void tasks_free(struct tasks *tasks)
{
	vec_free(&tasks->list);
	map_free(&tasks->by_tid);
}
