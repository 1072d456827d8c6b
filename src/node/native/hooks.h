/* Which of a process's library functions the agent stands in front of. */
#pragma once

#include "node/native/probes.h"

/* The SDK's skeleton says what the requests are, and the sockets would only contradict it. */
bool has_own_skeleton(const struct target *target);
/* Appends their patches; none for a program that has its own skeleton. */
void hooks_list(const struct target *target, patch_list *out);
