/* The vantage of --no-inject. It watches processes from the kernel alone: nothing enters them,
 * and they are never stopped. docs/no-inject.md has the rules.
 *
 *   lookout    attaches the eBPF programs within the budget, and reads their messages
 *   requests/  tells requests from system calls
 *   stacks/    unwinds and names the stacks that the kernel has copied
 *   spans      makes traces of both, into which the threads' states are woven
 *
 * It has no point to switch: whatever it can see, it sees in every window. The caller uses it from
 * one thread. */
#pragma once

#include "node/vantage.h"

/* Loads the eBPF programs, and so fails before any process is started. It attaches or launches only
 * once, and takes in all descendants, present and future. */
int outside_open(const struct outside_options *options, struct vantage **out, struct error *err);
