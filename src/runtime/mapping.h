/* This process's view of the node's region. It is never unmapped or moved, since any thread may be
 * about to write to it. No descriptor stays open. */
#pragma once

#include "wire/region.h"

/* NULL if no node runs beside this process, or if the process is setuid or the like. */
struct wire_region *mapping_open(void);
struct wire_region *mapping_open_descriptor(int fd);
/* Puts a later node's region in the place of the present one, all of it accessible. */
bool mapping_replace(struct wire_region *region, int fd);

void *mapping_sparse(size_t size); /* private zeroes that cost nothing until used; or NULL */

/* Makes a ring or a service accessible. The rest stays closed, so that stray writes cannot reach it
 * and mlockall() does not fill it. Keeps errno. */
bool mapping_expose(void *part, size_t size);
