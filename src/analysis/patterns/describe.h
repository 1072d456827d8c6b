/* From an itemset to a pattern that owes nothing to the traces. */
#pragma once

#include "analysis/patterns/folding.h"

/* Leaves out the group and the q-value. What the result points to is in `arena`. */
struct frequent_pattern survivor_describe(const struct survivor *survivor, const struct rows *rows,
                                          const struct items *items, struct arena *arena);
