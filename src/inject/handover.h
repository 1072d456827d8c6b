/* Gives descriptors to a target, over a socket pair that it makes itself. Nothing has a name, so
 * its user, its namespaces and its file system do not matter. */
#pragma once

#include "inject/borrowed.h"

#define HANDOVER_COUNT 2

/* The target's copies close on exec. On failure it has none. */
int handover(struct borrowed *thread, const int ours[HANDOVER_COUNT], int theirs[HANDOVER_COUNT],
             struct error *err);
