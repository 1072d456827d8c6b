/* Another Pythia's region, read through the memory of a process that has it. */
#pragma once

#include "oversight/presence.h"
#include "wire/region.h"

struct region_view {
	const struct target *target;
	uint64_t address;
};

enum lease region_view_lease(struct region_view view);
uint32_t region_view_count_advice(struct region_view view);
/* Appends the SDK's points that are on for the process's service, but not its skeleton. */
void region_view_list_points(struct region_view view, name_list *out);
