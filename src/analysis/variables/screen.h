/* Variables that would correlate with latency and yet explain nothing. */
#pragma once

#include "analysis/variables/candidates.h"

bool candidate_varies(const struct candidate *candidate);

/* It is a duration that somebody recorded, in any unit: the effect, not a cause. `place_ns` is each
 * member's time at the place to be explained. */
bool candidate_restates_duration(const struct candidate *candidate, const double *place_ns);

/* Whether its values are amounts. Ids, codes, ports and counters that only ever rise are not,
 * though they may still serve as categories. */
bool candidate_is_quantity(const struct candidate *candidate);

/* Whether it only tells one process, thread, connection or moment from the next. */
bool candidate_names_instance(const struct candidate *candidate);
