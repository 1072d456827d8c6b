/* What the columns of a span table or an event log mean, from its header and the user's mappings.
 */
#pragma once

#include "base/symbol.h"
#include "formats/csv/dates.h"
#include "formats/csv/rows.h"
#include "formats/read.h"

enum field {
	FIELD_TRACE,
	FIELD_SPAN,
	FIELD_PARENT,
	FIELD_START,
	FIELD_END,
	FIELD_DURATION,
	FIELD_OPERATION,
	FIELD_SERVICE,
	FIELD_KIND,
	FIELD_STATUS,
	FIELD_MESSAGE,
	FIELD_HOST,
	FIELD_POD,
	FIELD_TRACE_STATE,
	FIELD_ATTRIBUTES,
	FIELD_RESOURCE,
	/* Those of an event log. It must have the first three. */
	FIELD_REQUEST,
	FIELD_TIMESTAMP,
	FIELD_EVENT,
	FIELD_TASK,
	FIELD_MACHINE,
	FIELD_LOG_POD,
	FIELD_ITEM,
	FIELD_COUNT,
};

#define COLUMN_NONE SIZE_MAX
/* With so many of its fields, a file is taken for an event log that lacks one. */
#define LOG_NEAR_MISS_FIELDS 3

struct column {
	const struct symbol *header;
	bool is_attribute; /* no field has taken it */
};

/* What a comma within a number is. */
enum comma {
	COMMA_UNKNOWN,
	COMMA_DECIMAL,
	COMMA_THOUSANDS
};

/* Never changes once the file is open, so all threads may read it. */
struct table_layout {
	bool is_log; /* which fields it has */
	struct csv_dialect dialect;
	VEC(struct column) columns;
	size_t column_of[FIELD_COUNT]; /* or COLUMN_NONE */
	int64_t unit_ns[FIELD_COUNT];  /* of times; 0 if each value must show it */
	bool unit_is_assumed;          /* of the duration, or of a log's timestamp */
	enum comma comma;
	enum date_order date_order;
	bool spans_count_from_zero; /* so 0 is an id, and does not stand for none */
};

/* Fills in the columns, and the units that their names give. Returns how many fields it found. */
size_t layout_match_header(struct table_layout *layout, const struct csv_row *header,
                           const struct read_options *options);
/* Fails if one of the user's mappings does not apply. */
int layout_check_mappings(const struct table_layout *layout, const struct read_options *options,
                          struct error *err);

static inline bool layout_has(const struct table_layout *layout, enum field field)
{
	return layout->column_of[field] != COLUMN_NONE;
}

static inline const struct symbol *layout_header(const struct table_layout *layout,
                                                 enum field field)
{
	return layout->columns.items[layout->column_of[field]].header;
}

/* Whether the field's header is `name`, given in lower case without separators. */
bool layout_header_is(const struct table_layout *layout, enum field field, const char *name);
const char *field_name(enum field field); /* as --column takes it */
