#include "plant.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "common.h"

struct plant plant;

static const char *const cause_names[CAUSE_COUNT] = {
	[CAUSE_NONE] = "none",
	[CAUSE_LOCK] = "lock",
	[CAUSE_REQUEST_LOCK] = "request_lock",
	[CAUSE_HOG] = "hog",
	[CAUSE_QUOTA] = "quota",
	[CAUSE_DISK] = "disk",
	[CAUSE_PAGE_FAULT] = "page_fault",
	[CAUSE_NETWORK] = "network",
	[CAUSE_SLEEP] = "sleep",
	[CAUSE_COMPUTE] = "compute",
	[CAUSE_ENDLESS_LOOP] = "endless_loop",
};

static enum cause cause_named(const char *name)
{
	for (enum cause cause = 0; cause < CAUSE_COUNT; cause++) {
		if (strcmp(name, cause_names[cause]) == 0)
			return cause;
	}
	errx(EXIT_USAGE, "no cause is named '%s'", name);
}

void plant_parse(int argc, char **argv)
{
	if (argc != 5 && argc != 6)
		errx(EXIT_USAGE, "takes CAUSE SEED SHARE SIZE_US [PEER_PORT]");
	plant.cause = cause_named(argv[1]);
	plant.seed = parse_number("SEED", argv[2], 0, UINT32_MAX);
	plant.share = parse_number("SHARE", argv[3], 0.001, 1);
	plant.size_us = parse_number("SIZE_US", argv[4], 1, 1e6);
	if (argc == 6)
		plant.peer_port = parse_number("PEER_PORT", argv[5], 1, UINT16_MAX);
	else if (plant.cause == CAUSE_NETWORK)
		errx(EXIT_USAGE, "the cause 'network' needs a PEER_PORT");
}

int64_t plant_delay_us(enum cause cause, uint64_t order)
{
	uint64_t random = scramble(plant.seed) ^ order;
	if (cause != plant.cause || draw_fraction(&random) >= plant.share)
		return 0;
	return draw_around(&random, plant.size_us);
}
