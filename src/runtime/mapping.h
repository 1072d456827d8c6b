/* This process's view of the node's region. It is made once, at load time, and never unmapped. No
 * descriptor stays open. */
#pragma once

#include "wire/region.h"

/* NULL if no node runs beside this process, or if the process is setuid or the like. */
struct wire_region *mapping_open(void);

/* Makes a ring or a service accessible. The rest stays closed, so that stray writes cannot reach it
 * and mlockall() does not fill it. Keeps errno. */
bool mapping_expose(void *part, size_t size);
