/* One record of an event log, be it a table's row, a JSON object or a line that matched. */
#pragma once

#include "formats/chunk.h"
#include "formats/events/times.h"

/* Each is empty if the record lacks it. */
struct event_record {
	struct slice cells[FIELD_COUNT - FIELD_REQUEST];
};

static inline struct slice *event_cell(struct event_record *record, enum field field)
{
	return &record->cells[field - FIELD_REQUEST];
}

/* Adds it to the decoder's batch of events, or says why not. */
void event_record_add(struct decoder *decoder, const struct table_layout *layout,
                      struct event_record *record);

/* Says what had to be assumed about a log. */
void event_layout_warn(const struct table_layout *layout, struct chunk *chunk,
                       struct position position);
