/* What people are told of a time that could be read only by guessing. */
#pragma once

#include "formats/csv/columns.h"
#include "formats/decode/decoder.h"

/* As much of a cell as a message may show. */
struct slice cell_quote(struct slice cell);

/* Fails the file for a doubt of cell_to_ns(), and names any flag that would settle it. */
void cell_refuse(struct decoder *decoder, const struct table_layout *layout, enum field field,
                 struct slice cell, const char *doubt);
