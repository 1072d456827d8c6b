/* A server's data folder. Only one process at a time has an embedded store in it. */
#pragma once

#include "base/error.h"

/* Makes what is missing of the path, for the owner alone, and so that it survives a power cut. */
int folder_make(const char *folder, struct error *err);
/* The same, and an empty file `name` in it unless that exists. The lock lasts until *lock_fd is
 * closed, or its process dies. -EBUSY if another has it. */
int folder_claim(const char *folder, const char *name, int *lock_fd, struct error *err);
