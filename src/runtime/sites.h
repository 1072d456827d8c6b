/* Gives the program's sites their point numbers, and lists them under its service. It keeps no
 * pointer to a site, so a library may be unloaded without notice. Any thread may call. */
#pragma once

#include <pythia/pythia.h>

#include "wire/region.h"

/* Makes this the process's service, and lists the sites so far under it. False if it cannot. */
bool sites_serve(const char *service_name);

/* For a later node: lists the service and its sites there, and returns its number; or -1. */
int sites_move(struct wire_region *to);
void sites_use_service(int number);

/* Lists a point that has no site, and returns its number. `flags` are enum wire_place_flag. */
uint16_t sites_add_named(const char *name, uint32_t flags);

static inline uint32_t site_point(struct pythia_site *site)
{
	if (__builtin_expect(wire_load(&site->index) == WIRE_POINT_UNREGISTERED, 0))
		pythia_register(site);
	return wire_load(&site->index);
}

static inline uint8_t point_switches(uint32_t point)
{
	return wire_load(&wire_load(&pythia_gates)[point]);
}

static inline uint8_t point_gate(uint32_t point)
{
	return point_switches(point) & ~WIRE_GATE_ADVISED;
}

static inline bool point_is_advised(uint32_t point)
{
	return point_switches(point) & WIRE_GATE_ADVISED;
}

static inline bool point_admits(uint32_t point, uint8_t sample_depth)
{
	return wire_gate_admits(point_gate(point), sample_depth);
}
