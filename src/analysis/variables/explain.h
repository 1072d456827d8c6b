/* Finds the variables that explain the time at a place, by canonical correlation.
 *
 * A variable must account for a fair part of that time, and be significant three times over:
 * against that time, against its ranks (so that a few outliers cannot carry it), and against the
 * requests' latency. Significance is corrected for the number of variables tried. */
#pragma once

#include "analysis/edges/cohort.h"
#include "result/finding.h"

/* Fills the finding's variables and bins. `place_ns` is each member's time at the place, and `edge`
 * the part of the place that matters most. Returns each member's bin, which the caller frees; NULL
 * if no variable was found. */
uint8_t *explain_place(const struct cohort *cohort, uint32_t edge, const double *place_ns,
                       double alpha, struct finding *finding);
