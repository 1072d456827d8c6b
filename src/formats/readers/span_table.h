/* The rows of a table, one span each. */
#pragma once

#include "formats/csv/walk.h"

void span_table_decode(struct table_walk *walk, struct slice rows);
