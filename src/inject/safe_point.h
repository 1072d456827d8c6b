/* Decides whether a stopped thread may be borrowed where it is. */
#pragma once

#include "inject/tracee.h"

enum thread_use {
	USE_SYSTEM_CALLS,
	USE_FUNCTIONS, /* which may allocate, and take the locks of libc and the loader */
};

/* The obstacle that waiting does not help with: a child that a handler forked never leaves it. */
extern const char safe_point_asleep_in_handler[];

/* NULL if it may; else words such as "is in an allocator". */
const char *safe_point_obstacle(const struct tracee *thread, enum thread_use use,
                                uint64_t main_stack_limit);
