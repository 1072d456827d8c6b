/* Reads the log in which threads tell what took long. Any process can write anything there. */
#pragma once

#include "wire/region.h"

/* A zeroed one is ready. */
struct lapse_reader {
	uint64_t next;
	unsigned waits; /* for the next to be written */
	uint64_t lost;
};

/* False if there is none yet. Its indices and the order of its times have been checked. */
bool lapse_read(struct lapse_reader *reader, const struct wire_hunt *hunt, struct wire_lapse *out);
