/* The recent stacks of each thread, and the time that each stands for. A zeroed store is ready. */
#pragma once

#include "assemble/kernel/timeline.h"
#include "node/outside/registry.h"
#include "node/outside/stacks/code_image.h"

struct stack_sample {
	int64_t time_ns;
	enum tap_occasion occasion;
	const struct symbol *system_call; /* that it was in; or NULL */
	struct named_stack stack;
};

struct sample_log {
	pid_t tid;
	VEC(struct stack_sample) samples; /* in order of time */
};

struct samples {
	int64_t tick_ns;
	struct registry logs;
	size_t frame_count;
};

void samples_free(struct samples *samples);

void samples_add(struct samples *samples, pid_t tid, struct stack_sample sample); /* takes it */
/* Forgets those that are older, and more if there are too many. The last few of a thread that is
 * `kept` stay. */
void samples_forget(struct samples *samples, int64_t before_ns, const struct map *kept);

const struct sample_log *samples_of(const struct samples *samples, pid_t tid); /* or NULL */
/* The stack of a message that the thread sent at this time; or NULL. */
const struct stack_sample *samples_of_call(const struct samples *samples, pid_t tid,
                                           int64_t sent_ns);

struct cover {
	struct period period;
	const struct stack_sample *sample;
};

typedef VEC(struct cover) cover_list;

/* Replaces `out` by the parts of the period that a sample stands for, in order. A wait is its
 * sample's exactly, and running time is the nearest tick's. `thread` may be NULL. */
void samples_cover(const struct samples *samples, pid_t tid, const struct timeline *thread,
                   struct period period, cover_list *out);

/* The index of the innermost function of the program's own; or `depth`. */
size_t stack_innermost_own(const struct named_stack *stack);
