/* The columns that a table cannot do without. */
#pragma once

#include "formats/csv/columns.h"

/* Fails, saying what would help, if one of them or a mapped column is missing. */
int layout_check(const struct table_layout *layout, const struct read_options *options,
                 struct error *err);
