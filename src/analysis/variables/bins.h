/* Splits a group by a variable, into bins that each have little variance. */
#pragma once

#include "analysis/variables/coding.h"

/* Fills the finding's bins, and returns each member's bin. The caller frees that. */
uint8_t *bins_make(const struct cohort *cohort, const struct coding *coding,
                   struct finding *finding);

/* Appends its value, cut short if that is long. */
void category_label(struct buffer *label, const struct category *category);
