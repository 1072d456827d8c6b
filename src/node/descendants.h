/* Signals a tree of processes, as /proc shows it. */
#pragma once

#include <sys/types.h>

/* Sends `signal` to every descendant of `ancestor`, parents first, and not to `ancestor` itself. */
void descendants_signal(pid_t ancestor, int signal);
