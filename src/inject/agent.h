/* Puts libpythia into a running process, and has it join a region. */
#pragma once

#include "inject/target.h"

/* A sealed copy of the library in memory, which any process can load whatever its file system. */
int agent_library_open(const char *path, int *out_fd, struct error *err);

/* Loads the library unless it is there, and starts it. One thread is borrowed at a safe point, and
 * would restore itself if the caller died. -EAGAIN if no thread was at a safe point for a moment,
 * or if the process is stopped or not yet through its start-up: it is then untouched. */
int agent_inject(struct target *target, int library_fd, int region_fd, struct error *err);
