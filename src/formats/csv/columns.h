/* What the columns of a span table mean, from its header and the user's mappings. */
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
	FIELD_COUNT,
};

#define COLUMN_NONE SIZE_MAX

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
	struct csv_dialect dialect;
	VEC(struct column) columns;
	size_t column_of[FIELD_COUNT]; /* or COLUMN_NONE */
	int64_t unit_ns[FIELD_COUNT];  /* of times; 0 if each value must show it */
	bool duration_unit_is_assumed;
	enum comma comma;
	enum date_order date_order;
	bool spans_count_from_zero; /* so 0 is an id, and does not stand for none */
};

/* Fills in the columns, and the units that their names give. Returns how many fields it found. */
size_t layout_match_header(struct table_layout *layout, const struct csv_row *header,
                           const struct read_options *options);
/* Fails if a mapped column or one that spans need is missing. */
int layout_check(const struct table_layout *layout, const struct read_options *options,
                 struct error *err);

static inline bool layout_has(const struct table_layout *layout, enum field field)
{
	return layout->column_of[field] != COLUMN_NONE;
}

/* Whether the field's header is `name`, given in lower case without separators. */
bool layout_header_is(const struct table_layout *layout, enum field field, const char *name);
const char *field_name(enum field field); /* as --column takes it */
