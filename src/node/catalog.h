/* The points that processes have listed in the region, numbered as the plane's, and their switches.
 * A zeroed catalog with its region set is ready; one thread uses it at a time.
 *
 * A service is left out until it is asked for: a process runs under a default name until it has
 * chosen its own, and its points should not appear under both. */
#pragma once

#include "base/vec.h"
#include "control/plane.h"
#include "node/region.h"

struct catalog {
	struct region *region;
	VEC(struct point) points;
	VEC(uint8_t *) gates; /* of each point, in the region */
	struct catalog_service {
		const struct symbol *name; /* NULL while it is left out */
		uint32_t *points; /* by wire number: the index in `points` plus one, or 0 */
		uint32_t revision;
	} services[WIRE_SERVICES];
};

void catalog_free(struct catalog *catalog);

/* The service's name, or NULL if there is none. Its points are listed from now on. */
const struct symbol *catalog_service(struct catalog *catalog, uint8_t service);

/* Lists the points that have appeared since the last call. */
void catalog_refresh(struct catalog *catalog);

/* NULL if there is none. The pointer lasts until the next call into the catalog. */
const struct point *catalog_find(struct catalog *catalog, uint8_t service, uint16_t number);

/* Unknown points and the skeleton stay as they are. */
void catalog_switch(struct catalog *catalog, struct point_switch change);
