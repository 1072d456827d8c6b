/* Ordinary work takes a roughly log-normal time. These tests say whether a time does not: whether
 * it has a second, slower mode, or a tail far beyond what its own spread would give. */
#pragma once

#include <stdbool.h>

#include "stats/sample.h"

/* `resolution` is the least difference that matters. It is added before taking logarithms, so that
 * zeros are allowed and jitter in a negligible time is no shape. */
bool shape_is_irregular(struct sample times, double resolution);
