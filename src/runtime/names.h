/* Adds to the region's tables of names, points and services, which all processes fill at once,
 * without locks. Whoever loses a race wastes a few bytes and takes the winner's entry. */
#pragma once

#include "wire/region.h"

/* Returns the name, cut to WIRE_NAME_MAX bytes; or 0 if there is no room. */
uint32_t names_intern(struct wire_region *region, const char *text);

/* The number of the span or variable with this name, or WIRE_POINT_REFUSED. */
uint32_t names_point(struct wire_region *region, uint32_t name, bool is_variable);

/* The number of the service with this name, or -1 if there is no room. */
int names_service(struct wire_region *region, uint32_t name);
