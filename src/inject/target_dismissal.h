/* The word by which `pythia detach` tells a target's agent, and through it any node, to stop. */
#pragma once

#include "inject/target.h"
#include "wire/agent.h"

struct wire_dismissal target_read_dismissal(const struct target *target); /* zeroes if none */
/* The target must have an agent of our version. */
int target_write_dismissal(const struct target *target, struct wire_dismissal dismissal);
void target_log_dismissal(const struct target *target, struct wire_dismissal dismissal);
