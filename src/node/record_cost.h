/* What recording costs a traced process on this machine. */
#pragma once

#include "wire/clock.h"

/* Estimates one span from its clock reads and writes, on a private ring. Takes a millisecond. */
double record_cost_measure_ns(enum wire_clock clock);
