/* The one cause of slowness that this run of the server has. Set once, before any thread starts. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum cause {
	CAUSE_NONE,
	CAUSE_LOCK,
	CAUSE_REQUEST_LOCK,
	CAUSE_HOG,
	CAUSE_QUOTA,
	CAUSE_DISK,
	CAUSE_PAGE_FAULT,
	CAUSE_NETWORK,
	CAUSE_SLEEP,
	CAUSE_COMPUTE,
	CAUSE_ENDLESS_LOOP,
	CAUSE_COUNT,
};

struct plant {
	enum cause cause;
	uint64_t seed;
	double share; /* of the requests that it strikes, or of the time that a lock is held */
	int64_t size_us;
	int peer_port;
};

extern struct plant plant;

void plant_parse(int argc, char **argv);

/* How long `cause` delays this order: 0 for most, and for all unless it is the planted one. */
int64_t plant_delay_us(enum cause cause, uint64_t order);
