/* Search strategies: which of the points hidden beneath a place to turn on next. */
#pragma once

#include "control/search/surroundings.h"

struct strategy {
	const char *name; /* as --strategy takes it */
	/* Called only if some point is hidden, and chooses at least one. */
	point_set (*choose)(const struct surroundings *surroundings);
};

const struct strategy *strategy_at(size_t index); /* the default first; NULL past the last */
