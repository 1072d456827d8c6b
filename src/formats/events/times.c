#include "formats/events/times.h"

#include <ctype.h>
#include <stdio.h>

#include "base/text.h"
#include "formats/csv/cells.h"
#include "formats/csv/doubts.h"

#define STAMP_MAX_BYTES 64
#define CENTURY_START_NS INT64_C(946684800000000000)
#define SOME_LEAP_YEAR "2000" /* for stamps that have none */

/* Digits, perhaps with a fraction: nearly every time, and done without wide arithmetic. */
static bool parse_plain(struct slice cell, int64_t unit_ns, int64_t *out_ns)
{
	if (!unit_ns || !cell.length)
		return false;
	uint64_t whole = 0;
	size_t at = 0;
	for (; at < MIN(cell.length, 19) && (unsigned)(cell.data[at] - '0') <= 9; at++)
		whole = whole * 10 + (cell.data[at] - '0');
	if (!at || __builtin_mul_overflow(whole, unit_ns, out_ns) || *out_ns > TIME_MAX_NS)
		return false;
	if (at < cell.length && cell.data[at++] != '.')
		return false;
	for (; at < cell.length && (unsigned)(cell.data[at] - '0') <= 9; at++) {
		int digit = cell.data[at] - '0';
		*out_ns += unit_ns == 1 ? digit >= 5 : digit * (unit_ns / 10);
		unit_ns /= 10;
	}
	return at == cell.length;
}

/* In a shape, 9 stands for a digit or a blank that pads one, and A for a letter. */
static bool starts_like(struct slice text, const char *shape)
{
	size_t at = 0;
	for (; at < text.length && shape[at]; at++) {
		int byte = (unsigned char)text.data[at];
		bool fits = shape[at] == '9'   ? isdigit(byte) || byte == ' '
		            : shape[at] == 'A' ? isalpha(byte)
		                               : byte == shape[at];
		if (!fits)
			return false;
	}
	return !shape[at];
}

/* Respells the stamps of syslog, ctime, Apache, glog and logcat, ISO 8601 without its separators,
 * and a bare time of day, as dates. */
static bool respell(struct slice stamp, char out[2 * STAMP_MAX_BYTES])
{
	if (starts_like(stamp, "AAA AAA 9") || starts_like(stamp, "AAA, 9"))
		stamp = slice_trim(slice_range(stamp, strlen("Mon,"), stamp.length));
	if (starts_like(stamp, "A9999 "))
		stamp = slice_range(stamp, 1, stamp.length);

	/* Java names the zone after its offset. */
	const char *bracket = memchr(stamp.data, '[', stamp.length);
	if (bracket && slice_ends_with(stamp, "]"))
		stamp.length = bracket - stamp.data;

	const char *text = stamp.data;
	int length = (int)stamp.length;
	size_t size = 2 * (size_t)STAMP_MAX_BYTES;
	if (starts_like(stamp, "AAA 99 99:") || starts_like(stamp, "AAA 9 99:")) {
		bool has_year =
			starts_like(slice_range(stamp, stamp.length - 5, stamp.length), " 9999");
		snprintf(out, size, "%.6s %.4s %.*s", text,
		         has_year ? text + length - 4 : SOME_LEAP_YEAR,
		         MAX(length - (has_year ? 11 : 6), 0), text + 6);
	} else if (starts_like(stamp, "99/AAA/9999:")) {
		snprintf(out, size, "%.11s %.*s", text, length - 12, text + 12);
	} else if (starts_like(stamp, "9999 99:")) {
		snprintf(out, size, SOME_LEAP_YEAR "-%.2s-%.*s", text, length - 2, text + 2);
	} else if (starts_like(stamp, "99-99 99:")) {
		snprintf(out, size, SOME_LEAP_YEAR "-%.*s", length, text);
	} else if (starts_like(stamp, "99999999T999999")) {
		snprintf(out, size, "%.4s-%.2s-%.5s:%.2s:%.*s", text, text + 4, text + 6, text + 11,
		         length - 13, text + 13);
	} else {
		snprintf(out, size, "%s%.*s", starts_like(stamp, "99:99:") ? "1970-01-01 " : "",
		         length, text);
	}
	return out[0];
}

static bool parse_stamp(struct slice cell, int64_t *out_ns)
{
	char date[2 * STAMP_MAX_BYTES];
	return cell.length <= STAMP_MAX_BYTES && respell(cell, date) &&
	       date_parse(slice_of(date), DATE_ORDER_UNKNOWN, out_ns);
}

void time_survey_note(struct time_survey *survey, struct table_layout *layout, struct slice cell)
{
	int64_t ns = 0;
	layout_learn_spelling(layout, cell);
	if (date_parse(cell, DATE_DAY_FIRST, &ns) || parse_stamp(cell, &ns))
		return;

	struct table_layout trial = *layout;
	int64_t *unit_ns = &trial.unit_ns[FIELD_TIMESTAMP];
	const char *doubt = NULL;
	*unit_ns = 1;
	ns = cell_to_ns(&trial, FIELD_TIMESTAMP, cell, &doubt);
	if (!ns || ns == TIME_ABSENT || ns == TIME_INVALID)
		return;
	for (size_t i = 0; i < ARRAY_LEN(survey->epoch_counts); i++, *unit_ns *= 1000) {
		if (ns >= CENTURY_START_NS / *unit_ns && ns <= TIME_MAX_NS / *unit_ns) {
			survey->epoch_counts[i]++;
			return;
		}
	}
	survey->other_count++;
	survey->fraction_count +=
		memchr(cell.data, layout->comma == COMMA_DECIMAL ? ',' : '.', cell.length) != NULL;
}

void time_survey_settle(const struct time_survey *survey, struct table_layout *layout)
{
	if (layout->unit_ns[FIELD_TIMESTAMP])
		return;
	size_t best_count = survey->other_count;
	int64_t best_ns = survey->fraction_count ? NS_PER_S : NS_PER_US;
	layout->unit_is_assumed = best_count > 0;
	int64_t unit_ns = 1;
	for (size_t i = 0; i < ARRAY_LEN(survey->epoch_counts); i++, unit_ns *= 1000) {
		if (survey->epoch_counts[i] > best_count) {
			best_count = survey->epoch_counts[i];
			best_ns = unit_ns;
			layout->unit_is_assumed = false;
		}
	}
	layout->unit_ns[FIELD_TIMESTAMP] = best_count ? best_ns : 0;
}

static void complain(struct decoder *decoder, const struct table_layout *layout, struct slice cell,
                     const char *doubt)
{
	if (doubt && doubt != cell_unit_unknown) {
		cell_refuse(decoder, layout, FIELD_TIMESTAMP, cell, doubt);
		return;
	}
	cell = cell_quote(cell);
	decoder_warn(decoder, "an event's %s, \"%.*s\", is not a time",
	             layout_header(layout, FIELD_TIMESTAMP)->text, SLICE_ARGS(cell));
}

int64_t event_time_read(struct decoder *decoder, const struct table_layout *layout,
                        struct slice cell)
{
	int64_t ns = 0;
	const char *doubt = NULL;
	bool is_read = layout->comma != COMMA_DECIMAL &&
	               parse_plain(cell, layout->unit_ns[FIELD_TIMESTAMP], &ns);
	if (!is_read && !timestamp_parse(cell, &ns) && !parse_stamp(cell, &ns))
		ns = cell_to_ns(layout, FIELD_TIMESTAMP, cell, &doubt);
	if (!doubt && ns > EVENT_TIME_UNKNOWN && ns <= TIME_MAX_NS)
		return ns;
	complain(decoder, layout, cell, doubt);
	return EVENT_TIME_UNKNOWN;
}
