/* The rows of a table, one event each. */
#pragma once

#include "formats/csv/walk.h"

/* Learns from the first rows how the table spells its times. */
void event_table_survey(struct table_layout *layout, struct slice rows);
void event_table_decode(struct table_walk *walk, struct slice rows);
