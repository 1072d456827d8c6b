/* A lead that led nowhere rests, twice as long each time, unless it grows much worse. So a noisy
 * but healthy system is searched ever more rarely. */
#pragma once

#include "control/investigation/investigation.h"

struct rest {
	uint64_t key;
	double impact_ns;
	uint64_t length, until; /* in requests */
};

void rest_begin(const struct scene *scene, struct investigation *investigation,
                const struct finding *lead);
bool rest_covers(const struct investigation *investigation, const struct finding *lead);
