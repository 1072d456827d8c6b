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
	VEC(uint8_t *) gates; /* of each point, in the region; NULL for one that was added */
	struct map by_name;
	const struct symbol *probe_names[WIRE_PROBES];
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
/* Records one in 2^shift of the requests that the agent has found to be of this type. */
void catalog_sample_type(struct catalog *catalog, uint32_t point, uint8_t sample_shift);

/* Both give an index into `points`, or MAP_MISSING. Adding gives that of an equal point, if any. */
uint32_t catalog_index(const struct catalog *catalog, enum point_kind kind,
                       const struct symbol *service, const struct symbol *name);
uint32_t catalog_add(struct catalog *catalog, struct point point);

/* NULL if it has none. */
const struct symbol *catalog_probe_name(const struct catalog *catalog, uint16_t number);
