/* The daemons of a pool, and where they find each other. */
#pragma once

#include "job.h"

#define CLIENTS 4
#define SLOTS CLIENTS /* one per execute daemon, so that no job waits for another */

struct pool {
	struct endpoint queue, matchmaker, slots[SLOTS];
};

/* Each runs until its endpoint is stopped. */
void queue_main(struct pool *pool, const struct endpoint *own);
void matchmaker_main(struct pool *pool, const struct endpoint *own);
void execute_main(struct pool *pool, const struct endpoint *own);

/* Runs the one job that is sent on `connection`. */
void starter_main(struct pool *pool, int connection);
