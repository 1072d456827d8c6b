/* Mends corrupt timestamps, which would otherwise make up segments that do not exist.
 *
 * A time is corrupt if it cannot be read, if it puts its task's events in an order that they next
 * to never have, or if it lies alone, far outside its request. It is replaced by what the usual
 * durations give. One that does none of this cannot be told from a true one, and stays. */
#pragma once

#include "trace/events/habits.h"

struct mending {
	size_t mended, dropped; /* rows; the latter had no time, and nothing to estimate one from */
	uint32_t point;         /* of one of them */
};

/* Afterwards, the request's runs are in order of time, and may be empty. */
struct mending mend_request(struct request_rows *request, const struct habits *habits);
