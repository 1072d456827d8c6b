/* What the engineer asks of a run with --no-inject. It borrows all that it points to. */
#pragma once

#include "config/config.h"

struct hunter;

struct outside_options {
	const struct config *config;
	struct hunter *hunter;         /* to feed; NULL without --slower-than */
	double cpu_share, bytes_per_s; /* the budget; either may be INFINITY */
	double requests_per_s;         /* that may become traces */
};
