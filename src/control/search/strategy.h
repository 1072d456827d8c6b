/* Search strategies: which of the points hidden beneath a place to turn on next. */
#pragma once

#include "control/search/surroundings.h"

/* When the kernel's points come on, for a problem that lies in one process. */
enum kernel_timing {
	KERNEL_LAST,      /* at the bottom of the search */
	KERNEL_ALONGSIDE, /* from its start */
	KERNEL_FIRST,     /* and nothing else does, until they have told the layer */
};

struct strategy {
	const char *name; /* as --strategy takes it */
	/* Called only if some point is hidden, and chooses at least one. */
	point_set (*choose)(const struct surroundings *surroundings);
	enum kernel_timing kernel;
};

const struct strategy *strategy_at(size_t index); /* the default first; NULL past the last */
