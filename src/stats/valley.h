/* Where a histogram sinks between two modes.
 *
 * A valley is a run of bins with a denser run on each side of it. Runs of all widths are tried, so
 * neither a narrow gap nor a few scattered values beyond a wide one are missed. A tail has no
 * valley, however heavy it is. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define NO_VALLEY 1.0

/* Sets depths[b] for a cut just before bin b: the density there over that of the lesser mode, or
 * NO_VALLEY if chance could explain it. A mode has at least `mode_count_min` observations. */
void valleys_find(const uint32_t *counts, size_t bin_count, size_t mode_count_min, double *depths);
