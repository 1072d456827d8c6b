/* The node's end of the shared region. What it reads there may have been written by anyone. */
#pragma once

#include "base/error.h"
#include "base/map.h"
#include "base/symbol.h"
#include "base/vec.h"
#include "wire/region.h"

struct region {
	struct wire_region *shared;
	int fd;                           /* closed on exec */
	char variable[80];                /* "NAME=value", by which a process finds it */
	uint64_t id_base;                 /* our own copy */
	VEC(const struct symbol *) names; /* those read so far */
	struct map name_places;           /* from a name to its place in `names` */
	size_t name_words;                /* that they took in the table */
};

struct signed_name {
	char text[96];
};

/* For a memfd that tells who made it, as WIRE_REGION_NAME describes. */
struct signed_name region_signed_name(const char *prefix);

int region_open(struct region *region, enum wire_clock clock, struct error *err);
void region_close(struct region *region); /* accepts a zeroed one */

/* NULL if there is no such name. Symbols live for ever, so each name is read only once, and no more
 * are read than the table can hold. */
const struct symbol *region_name(struct region *region, uint32_t name);

/* Whether one of our processes made this span id, rather than another tracer. */
bool region_made_id(const struct region *region, uint64_t id);

/* Of the rings that threads may have taken; at most WIRE_RINGS. */
size_t region_ring_count(const struct wire_region *shared);
