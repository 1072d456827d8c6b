/* A date is respelled as RFC 3339, and timestamp_parse() then checks and converts it. */
#include "formats/csv/dates.h"

#include <ctype.h>
#include <stdio.h>

#include "base/units.h"

#define DATE_MAX_BYTES 64
#define MONTH_COUNT 12
#define NOON 12
#define YEAR_DIGITS 4

struct date {
	int64_t first, second, year; /* day and month, as they were written */
	enum date_order order;
	struct slice rest;
};

static struct slice take_while(struct slice *rest, int (*belongs)(int))
{
	size_t length = 0;
	while (length < rest->length && belongs((unsigned char)rest->data[length]))
		length++;
	struct slice run = slice_range(*rest, 0, length);
	*rest = slice_range(*rest, length, rest->length);
	return run;
}

static int is_separator(int byte)
{
	return byte && strchr(" ,./-@", byte);
}

/* 1 to 12, or 0. */
static int month_named(struct slice word)
{
	static const char *const names[MONTH_COUNT] = { "jan", "feb", "mar", "apr", "may", "jun",
		                                        "jul", "aug", "sep", "oct", "nov", "dec" };
	for (int i = 0; i < MONTH_COUNT && word.length >= 3; i++) {
		if (slice_is_nocase(slice_range(word, 0, 3), names[i]))
			return i + 1;
	}
	return 0;
}

/* Takes a day or a month. A month's name settles the order, as `order_if_named`. */
static bool take_part(struct date *date, enum date_order order_if_named, int64_t *out)
{
	struct slice digits = take_while(&date->rest, isdigit);
	if (digits.length)
		return digits.length <= 2 && slice_to_int(digits, out);
	*out = month_named(take_while(&date->rest, isalpha));
	date->order = order_if_named;
	return *out;
}

static bool split_year_last(struct slice text, struct date *date)
{
	*date = (struct date){ .rest = text };
	if (!take_part(date, DATE_MONTH_FIRST, &date->first))
		return false;
	bool has_dots = slice_is(take_while(&date->rest, is_separator), ".");
	if (!take_part(date, DATE_DAY_FIRST, &date->second))
		return false;
	take_while(&date->rest, is_separator);
	struct slice year = take_while(&date->rest, isdigit);
	take_while(&date->rest, is_separator);

	if (!date->order && (has_dots || date->first > MONTH_COUNT))
		date->order = DATE_DAY_FIRST;
	else if (!date->order && date->second > MONTH_COUNT)
		date->order = DATE_MONTH_FIRST;
	return year.length == YEAR_DIGITS && slice_to_int(year, &date->year);
}

enum date_order date_order_shown(struct slice text)
{
	struct date date;
	return split_year_last(text, &date) ? date.order : DATE_ORDER_UNKNOWN;
}

/* Takes off AM or PM, and returns the hours to add for it. */
static int take_half_of_day(struct slice *time)
{
	struct slice digits = *time;
	int64_t hour = 0;
	if (time->length < 2 || !slice_to_int(take_while(&digits, isdigit), &hour) || hour > NOON)
		return 0;
	struct slice half = slice_range(*time, time->length - 2, time->length);
	bool is_afternoon = slice_is_nocase(half, "pm");
	if (!is_afternoon && !slice_is_nocase(half, "am"))
		return 0;
	time->length -= half.length;
	return (is_afternoon ? NOON : 0) - (hour == NOON ? NOON : 0);
}

/* Go prints a zone's offset, and then its name as well. */
static bool parse_with_named_zone(struct slice text, int64_t *out_ns)
{
	const char *blank = memrchr(text.data, ' ', text.length);
	size_t length = blank ? (size_t)(blank - text.data) : 0;
	if (length < strlen(" +0000"))
		return false;
	struct slice offset = slice_range(text, length - strlen(" +0000"), length);
	return (slice_starts_with(offset, " +") || slice_starts_with(offset, " -")) &&
	       timestamp_parse(slice_range(text, 0, length), out_ns);
}

bool date_parse(struct slice text, enum date_order order, int64_t *out_ns)
{
	struct date date;
	if (timestamp_parse(text, out_ns) || parse_with_named_zone(text, out_ns))
		return true;
	if (text.length > DATE_MAX_BYTES || !split_year_last(text, &date))
		return false;
	if (date.order)
		order = date.order;
	if (!order && date.first != date.second)
		return false;

	int hours = take_half_of_day(&date.rest);
	int day = (int)(order == DATE_DAY_FIRST ? date.first : date.second);
	int month = (int)(order == DATE_DAY_FIRST ? date.second : date.first);
	char plain[2 * DATE_MAX_BYTES];
	snprintf(plain, sizeof(plain), "%04d-%d-%d %.*s", (int)date.year, month, day,
	         SLICE_ARGS(date.rest));
	return timestamp_parse(slice_of(plain), out_ns) &&
	       !__builtin_add_overflow(*out_ns, hours * 3600 * NS_PER_S, out_ns);
}
