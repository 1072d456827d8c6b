#include "formats/csv/cells.h"

#include <ctype.h>

#define NUMBER_MAX_BYTES 64
#define GROUP_DIGITS 3
#define EPOCH_MIN_NS INT64_C(100000000000000000) /* 1973 */

const char cell_unit_unknown[] = "its unit is unknown";
const char cell_order_unknown[] = "day and month could be either way round";

bool cell_is_missing(struct slice cell)
{
	static const char *const words[] = { "",    "null", "none", "nil", "nan",   "nat",
		                             "n/a", "na",   "#n/a", "\\N", "<nil>", "-" };
	if (cell.length > strlen("<nil>"))
		return false;
	for (size_t i = 0; i < ARRAY_LEN(words); i++) {
		if (slice_is_nocase(cell, words[i]))
			return true;
	}
	return false;
}

enum comma cell_comma(struct slice cell)
{
	const char *comma = memchr(cell.data, ',', cell.length);
	const char *point = memchr(cell.data, '.', cell.length);
	if (point && point != memrchr(cell.data, '.', cell.length))
		return COMMA_DECIMAL;
	if (!comma)
		return COMMA_UNKNOWN;
	if (point)
		return point < comma ? COMMA_DECIMAL : COMMA_THOUSANDS;
	if (comma != memrchr(cell.data, ',', cell.length))
		return COMMA_THOUSANDS;

	size_t before = comma - cell.data;
	size_t after = 0;
	while (before + 1 + after < cell.length && isdigit((unsigned char)comma[1 + after]))
		after++;
	bool may_be_group = after == GROUP_DIGITS && before <= GROUP_DIGITS && cell.data[0] != '0';
	return may_be_group ? COMMA_UNKNOWN : COMMA_DECIMAL;
}

/* The length of the blank or apostrophe that groups digits at the start of `text`, or 0. */
static size_t spacer_length(struct slice text)
{
	static const char *const spacers[] = { " ", "'", "_", "\u00a0", "\u202f", "\u2019" };
	for (size_t i = 0; i < ARRAY_LEN(spacers); i++) {
		if (slice_starts_with(text, spacers[i]))
			return strlen(spacers[i]);
	}
	return 0;
}

/* Spells a number the plain way: a decimal point, and no grouping. Empty if it is too long. */
static struct slice respell(struct slice cell, enum comma comma, char plain[NUMBER_MAX_BYTES])
{
	char grouping = comma == COMMA_DECIMAL ? '.' : ',';
	size_t length = 0;
	for (size_t i = 0; i < cell.length && cell.length <= NUMBER_MAX_BYTES;) {
		size_t spacer = spacer_length(slice_range(cell, i, cell.length));
		if (!spacer && cell.data[i] != grouping)
			plain[length++] = (char)(cell.data[i] == ',' ? '.' : cell.data[i]);
		i += MAX(spacer, 1);
	}
	return (struct slice){ plain, length };
}

/* What the cell itself shows outranks what the rest of the table does. */
static struct slice plain_number(struct slice cell, enum comma comma, char plain[NUMBER_MAX_BYTES])
{
	enum comma own = cell_comma(cell);
	return respell(cell, own ? own : comma, plain);
}

static bool parse_number(struct slice cell, enum comma comma, struct decimal *out)
{
	char plain[NUMBER_MAX_BYTES];
	return (comma != COMMA_DECIMAL && decimal_parse(cell, out)) ||
	       decimal_parse(plain_number(cell, comma, plain), out);
}

static int64_t epoch_unit_ns(struct decimal amount)
{
	for (int64_t unit_ns = 1; unit_ns <= NS_PER_S; unit_ns *= 1000) {
		int64_t ns = decimal_to_ns(amount, unit_ns);
		if (ns >= EPOCH_MIN_NS)
			return ns <= TIME_MAX_NS ? unit_ns : 0;
	}
	return 0;
}

int64_t cell_epoch_unit_ns(struct slice cell, enum comma comma)
{
	struct decimal amount;
	return parse_number(cell, comma, &amount) ? epoch_unit_ns(amount) : 0;
}

static int64_t instant_from_number(const struct table_layout *layout, enum field field,
                                   struct decimal amount, const char **doubt)
{
	int64_t unit_ns = layout->unit_ns[field] ? layout->unit_ns[field] : epoch_unit_ns(amount);
	if (!unit_ns && amount.digits)
		*doubt = cell_unit_unknown;
	/* A round time may be written short, but not as short as a spreadsheet does: 1.66114E+18.
	 */
	struct decimal step = { 1, amount.exponent };
	if (amount.exponent > 0 && decimal_to_ns(step, unit_ns) > 1000 * NS_PER_S)
		*doubt = "it was rounded, as spreadsheets do to long numbers; export it as text";
	return decimal_to_ns(amount, unit_ns);
}

static int64_t parse_instant(const struct table_layout *layout, enum field field, struct slice cell,
                             const char **doubt)
{
	struct decimal amount;
	if (decimal_parse(cell, &amount) && !amount.exponent)
		return instant_from_number(layout, field, amount, doubt);

	/* Before other numbers, since 1.3.2024 could pass for one. */
	int64_t ns = 0;
	if (date_parse(cell, layout->date_order, &ns))
		return ns;
	if (date_parse(cell, DATE_DAY_FIRST, &ns))
		*doubt = cell_order_unknown;
	else if (parse_number(cell, layout->comma, &amount))
		return instant_from_number(layout, field, amount, doubt);
	return TIME_INVALID;
}

static int64_t parse_duration(const struct table_layout *layout, struct slice cell,
                              const char **doubt)
{
	char plain[NUMBER_MAX_BYTES];
	struct decimal amount;
	int64_t ns = 0;
	if (!parse_number(cell, layout->comma, &amount))
		return duration_parse(plain_number(cell, layout->comma, plain), &ns) ? ns
		                                                                     : TIME_INVALID;
	if (!layout->unit_ns[FIELD_DURATION] && amount.digits)
		*doubt = cell_unit_unknown;
	return decimal_to_ns(amount, layout->unit_ns[FIELD_DURATION]);
}

int64_t cell_to_ns(const struct table_layout *layout, enum field field, struct slice cell,
                   const char **doubt)
{
	if (cell_is_missing(cell))
		return TIME_ABSENT;
	if (!layout->comma && cell.length < strlen("2024-01-02") &&
	    memchr(cell.data, ',', cell.length) && !cell_comma(cell))
		*doubt = "its comma could mark decimals or thousands; write it without one";
	return field == FIELD_DURATION ? parse_duration(layout, cell, doubt)
	                               : parse_instant(layout, field, cell, doubt);
}

void layout_learn_spelling(struct table_layout *layout, struct slice cell)
{
	int64_t ns = 0;
	if (!layout->date_order)
		layout->date_order = date_order_shown(cell);
	if (!layout->comma && cell.length && !date_parse(cell, DATE_DAY_FIRST, &ns))
		layout->comma = cell_comma(cell);
}
