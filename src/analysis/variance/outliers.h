/* One or two requests can own a group's variance, hiding a cause that affects many, while being too
 * few to diagnose themselves. They are set aside, and named in a warning. */
#pragma once

#include "analysis/edges/cohort.h"
#include "base/warnings.h"

/* The members that remain. The caller frees the list. */
request_list outliers_set_aside(const struct cohort *cohort, const struct symbol *group,
                                struct warnings *warnings);
