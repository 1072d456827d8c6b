/* What a kernel trace has told of each thread so far. A zeroed table is empty and ready. */
#pragma once

#include "assemble/kernel/kernel_event.h"
#include "base/map.h"
#include "formats/ctf/library/event.h"

struct known_task {
	struct task task;
	int64_t namespace_level; /* of its inner tid */
	bool is_in_call;
};

struct tasks {
	VEC(struct known_task) list;
	struct map by_tid;
};

/* Each pointer is valid until the next call. */
struct known_task *tasks_get(struct tasks *tasks, int32_t tid);
/* The one that two of the event's fields name. perf says "pid" where LTTng says "tid". */
struct known_task *tasks_named_in(struct tasks *tasks, const struct ctf_event *event,
                                  const char *tid, const char *perf_tid, const char *name);

void tasks_learn_fork(struct tasks *tasks, const struct ctf_event *event);
void tasks_learn_dump(struct tasks *tasks, const struct ctf_event *event);
void tasks_learn_exec(struct tasks *tasks, const struct ctf_event *event);
void tasks_free(struct tasks *tasks);
