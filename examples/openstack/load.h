/* The cloud's users. They send each request at its time, whether or not earlier ones have been
 * answered: a steady trickle of every type, and now and then a burst of new servers. */
#pragma once

#include <signal.h>

#include "options.h"

/* Returns when the time is up or one of the blocked signals in `stop` comes. Call it once. */
void load_run(const struct options *options, const sigset_t *stop);
