/* Frequent patterns that tell two sides apart: see docs/patterns.md. */
#pragma once

#include "analysis/compare/sides.h"
#include "result/pattern.h"

/* Each stratum is mined by itself. The spans of searches must have been hidden, since their absence
 * is no evidence. Release the result with mined_patterns_free(). */
struct mined_patterns patterns_find(const struct sides *sides);
