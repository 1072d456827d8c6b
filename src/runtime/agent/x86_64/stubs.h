/* What stubs.S gives to C, and takes from it. */
#pragma once

#include <stdint.h>

#include "runtime/agent/x86_64/layout.h"

#pragma GCC visibility push(hidden)
extern const char stubs_for_calls[], stubs_for_returns[], stubs_entry_handler[];
void stubs_call_keeping_vectors(void (*function)(void *), void *argument);
extern uint64_t probe_return_addresses[LAYOUT_RETURN_STUBS]; /* each is claimed once, for good */
#pragma GCC visibility pop
