#include "formats/events/table.h"

#include "formats/events/record.h"

void event_table_survey(struct table_layout *layout, struct slice rows)
{
	struct time_survey survey = { 0 };
	struct csv_row row = { 0 };
	struct arena arena = { 0 };
	while (rows.length) {
		csv_take_row(layout->dialect, &rows, &row, &arena);
		time_survey_note(&survey, layout, table_cell(layout, &row, FIELD_TIMESTAMP));
	}
	time_survey_settle(&survey, layout);
	arena_free(&arena);
	vec_free(&row.cells);
}

static void read_event(void *context)
{
	const struct table_walk *walk = context;
	struct event_record record;
	for (enum field field = FIELD_REQUEST; field < FIELD_COUNT; field++)
		*event_cell(&record, field) = table_cell(walk->layout, &walk->row, field);
	event_record_add(walk->decoder, walk->layout, &record);
}

void event_table_decode(struct table_walk *walk, struct slice rows)
{
	table_walk(walk, rows, read_event, walk);
}
