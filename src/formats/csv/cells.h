/* Times and durations as spreadsheets and exporters spell them. */
#pragma once

#include "formats/csv/columns.h"
#include "formats/decode/times.h"

/* Empty, or a word for nothing: null, NaN, \N. */
bool cell_is_missing(struct slice cell);

/* What the number shows a comma to be, if it does: 1,5 or 1,234,567, but not 1,234. */
enum comma cell_comma(struct slice cell);
/* The unit in which a number is a time between 1973 and 2116; 0 if it is none. */
int64_t cell_epoch_unit_ns(struct slice cell, enum comma comma);

/* Learns from a time or a duration how the table spells dates and numbers. */
void layout_learn_spelling(struct table_layout *layout, struct slice cell);

/* The time or the duration, TIME_ABSENT or TIME_INVALID. If it could be read only by guessing,
 * *doubt says what is unclear. */
int64_t cell_to_ns(const struct table_layout *layout, enum field field, struct slice cell,
                   const char **doubt);
/* The doubts that a flag can settle. */
extern const char cell_unit_unknown[], cell_order_unknown[];
