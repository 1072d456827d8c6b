/* Ordinary work takes a roughly log-normal time. These tests say whether a time does not: whether
 * it has a second, slower mode, or a tail far beyond what its own spread would give. */
#pragma once

#include <stdbool.h>

#include "stats/sample.h"

/* `resolution` is the least difference that matters: a mode or a tail that lies closer is no shape.
 * It is also added before taking logarithms, so that zeros are allowed. */
bool shape_is_irregular(struct sample times, double resolution);
