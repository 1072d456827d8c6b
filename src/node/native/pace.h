/* Samples the busiest types of request, so that a fixed number a second is recorded in all. Rare
 * types stay whole. A zeroed one is ready. */
#pragma once

#include "node/native/probes.h"

struct paced_type {
	const struct symbol *service, *name;
	double requests, seconds; /* both fade with time */
	uint8_t sample_shift;
};

struct pace {
	VEC(struct paced_type) types;
	struct map index;
	int64_t now_ns;
};

void pace_adjust(struct pace *pace, struct probes *probes, const struct observation *observation,
                 double requests_per_s);
void pace_free(struct pace *pace);
