/* What recording costs a traced process on this machine. */
#pragma once

#include "wire/clock.h"

/* Times the clock reads and ring writes of one span, on a private ring, in about a millisecond. */
double record_cost_measure_ns(enum wire_clock clock);
