/* The agent: what follows requests through a program that nobody instrumented. The node patches the
 * program so that it calls in; until then, nothing in this folder runs. */
#pragma once

#include "runtime/thread.h"
#include "wire/agent.h"

#pragma GCC visibility push(hidden)

/* False if a seccomp filter may kill the process for it. */
static inline bool agent_may_call_system(void)
{
	return wire_load(&agent.filters.begun) == wire_load(&agent.filters.approved);
}

/* Whether a buffer that the program is about to send is there; it may be counting on EFAULT. It
 * makes a system call for each page, and keeps errno. */
bool agent_can_read(const void *bytes, size_t size);

/* For each node that the process joins. Returns 0 or an errno. */
int agent_prepare(void);
/* In a program that has just been executed: waits until the node has patched it, and takes up the
 * request that started it, if any. */
void agent_greet(void);
/* As a thread that has a ring exits. It is acquired. */
void agent_leave_thread(void);

#pragma GCC visibility pop
