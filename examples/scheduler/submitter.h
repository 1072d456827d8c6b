/* The users: a few clients, each of which submits a job and waits for its result. */
#pragma once

#include "pool.h"

struct batch {
	int jobs;                     /* numbered from 1 */
	int template_job, urgent_job; /* the ones that meet the planted bugs; or 0 */
};

/* Prints what the users saw. Returns whether every job was reported as done. */
bool submit_batch(const struct pool *pool, struct batch batch);
