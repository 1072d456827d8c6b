/* The timestamps of an event log: those of span tables, and the ways of plain logs besides. */
#pragma once

#include "formats/csv/columns.h"
#include "formats/decode/decoder.h"

/* What the first rows show. A zeroed one is ready. */
struct time_survey {
	size_t epoch_counts[4]; /* of numbers that are times of this century in ns, us, ms and s */
	size_t other_count, fraction_count;
};

void time_survey_note(struct time_survey *survey, struct table_layout *layout, struct slice cell);
/* Sets the layout's unit: one for the whole file, since a corrupt number would show a wrong one. */
void time_survey_settle(const struct time_survey *survey, struct table_layout *layout);

/* Returns EVENT_TIME_UNKNOWN, having said why, if the cell is no time. */
int64_t event_time_read(struct decoder *decoder, const struct table_layout *layout,
                        struct slice cell);
