/* Gives the names that traffic brings their points in the skeleton. There are only so many: the
 * rest share one. Any thread may call. */
#pragma once

#include "runtime/agent/agent.h"

#pragma GCC visibility push(hidden)

/* The node may sample the requests of a type, through its point's gate. */
uint16_t request_type_point(const char *name, size_t length);
bool request_type_is_known(const char *name, size_t length);
uint16_t request_callee_point(const char *name);
void request_types_forget(void);

#pragma GCC visibility pop
