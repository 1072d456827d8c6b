/* What became slower, what became faster, and the verdict. */
#pragma once

#include "analysis/compare/study.h"
#include "result/report.h"

/* Fills the report's findings and verdict, and its comparison's structure and side notes. The gap
 * must have been explained, and neither side may be empty. */
void regressions_find(const struct study *study, struct report *report);
