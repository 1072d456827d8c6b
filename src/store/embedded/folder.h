/* The folder of an embedded store, held by one process at a time. */
#pragma once

#include "base/error.h"

/* Makes the folder and an empty file `name` in it, for the owner alone, unless they exist. The lock
 * lasts until *lock_fd is closed, or its process dies. -EBUSY if another has it. */
int folder_claim(const char *folder, const char *name, int *lock_fd, struct error *err);
