/* The culprit of a stall: the innermost function of the program's own that its thread never leaves.
 * Levels count a stack's frames from the outermost, which is 0. */
#pragma once

#include "inject/stack.h"
#include "result/finding.h"

struct stack_samples {
	VEC(struct stack) all;
	size_t level_limit; /* frames from here on were seen to return; 0 if none was */
};

struct culprit {
	const struct stack *sample; /* one that shows it; NULL if there is no culprit */
	size_t level;
	const struct symbol *name;
};

struct culprit culprit_find(const struct target *target, const struct stack_samples *samples);
uint64_t culprit_return_address(struct culprit culprit); /* 0 if it has no caller */
/* Whether another thread's stack leads through the same calls to the culprit. */
bool culprit_is_on(const struct target *target, struct culprit culprit, const struct stack *stack);

/* Appends its stack to the finding's, and fills in the place and the source. */
void culprit_describe(const struct target *target, const struct stack_samples *samples,
                      struct culprit culprit, struct finding *finding);

/* The library's function that the program's own code has called; or NULL. */
const struct symbol *stack_library_call(const struct target *target, const struct stack *stack);
/* The outermost function of the program's own, where its thread began; or NULL. */
const struct function *stack_thread_function(const struct target *target,
                                             const struct stack *stack);
