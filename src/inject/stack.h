/* Samples a thread's stack. The thread stops only while its registers and stack are copied. */
#pragma once

#include "inject/target.h"
#include "wire/landmarks.h"

#define STACK_DEPTH_MAX 128

struct stack {
	/* Innermost first: where it is, then return addresses. One that a probe has replaced is
	 * given as the original. */
	uint64_t addresses[STACK_DEPTH_MAX];
	size_t depth;
};

/* Called while the thread is stopped. The sample is taken only if it returns true. */
typedef bool stack_condition(void *context);

/* `tid` is the thread's id in our PID namespace. -EAGAIN if the condition failed, or if the thread
 * is in a system call that a stop would cut short, or has ended. One that sleeps is not stopped at
 * all if its stack can be unwound without, or if a stop would begin its timeout anew. */
int stack_sample(struct target *target, pid_t tid, stack_condition *condition, void *context,
                 struct stack *out);

/* Takes the copy that an agent has made of its own, and wipes it there. False if there is none. */
bool stack_of_landmark(struct target *target, enum wire_landmark_kind kind, struct stack *out);

#define STACK_REGISTER_COUNT 17

/* What the kernel has copied of a thread. */
struct stack_copy {
	uint64_t registers[STACK_REGISTER_COUNT]; /* as DWARF numbers them */
	uint64_t start;
	struct slice bytes;
};

/* It does nothing to the process, which may even have ended. */
void stack_unwind_copy(struct target *target, const struct stack_copy *copy, struct stack *out);
