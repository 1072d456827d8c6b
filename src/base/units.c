#include "base/units.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "base/memory.h"

static bool is_number_part(char byte)
{
	return isdigit((unsigned char)byte) || byte == '.';
}

/* Takes the longest prefix whose bytes are all, or are none of them, part of a number. */
static struct slice take_run(struct slice *rest, bool number)
{
	size_t length = 0;
	while (length < rest->length && is_number_part(rest->data[length]) == number)
		length++;
	struct slice run = slice_range(*rest, 0, length);
	*rest = slice_range(*rest, length, rest->length);
	return run;
}

static int64_t unit_ns(struct slice name)
{
	static const struct {
		const char *name;
		int64_t ns;
	} units[] = {
		{ "ns", 1 },
		{ "us", NS_PER_US },
		{ "\u00b5s", NS_PER_US },
		{ "\u03bcs", NS_PER_US },
		{ "ms", NS_PER_MS },
		{ "s", NS_PER_S },
		{ "m", 60 * NS_PER_S },
		{ "min", 60 * NS_PER_S },
		{ "h", 3600 * NS_PER_S },
		{ "d", 86400 * NS_PER_S },
	};
	for (size_t i = 0; i < ARRAY_LEN(units); i++) {
		if (slice_is_nocase(name, units[i].name))
			return units[i].ns;
	}
	return 0;
}

bool duration_parse(struct slice text, int64_t *out_ns)
{
	struct slice rest = slice_trim(text);
	double total_ns = 0;
	do {
		double amount = 0;
		if (!slice_to_double(take_run(&rest, true), &amount))
			return false;
		int64_t unit = unit_ns(slice_trim(take_run(&rest, false)));
		if (!unit)
			return false;
		total_ns += amount * (double)unit;
	} while (rest.length);

	if (total_ns >= 0x1p62)
		return false;
	*out_ns = llround(total_ns);
	return true;
}

struct short_text duration_text(double ns)
{
	static const char *const units[] = { "ns", "\u00b5s", "ms", "s" };
	size_t unit = 0;
	double amount = fabs(ns) <= 0.5 ? 0 : ns; /* never "-0 ns" */
	while (fabs(amount) >= 999.5 && unit + 1 < ARRAY_LEN(units)) {
		amount /= 1000;
		unit++;
	}
	int decimals = !unit || fabs(amount) >= 99.95 ? 0 : fabs(amount) >= 9.995 ? 1 : 2;

	struct short_text result;
	snprintf(result.text, sizeof(result.text), "%.*f %s", decimals, amount, units[unit]);
	return result;
}

static bool take_one_of(struct slice *rest, const char *bytes)
{
	if (!rest->length || !rest->data[0] || !strchr(bytes, rest->data[0]))
		return false;
	*rest = slice_range(*rest, 1, rest->length);
	return true;
}

static bool take_number(struct slice *rest, size_t min_digits, size_t max_digits, int *out)
{
	size_t digits = 0;
	*out = 0;
	while (digits < MIN(max_digits, rest->length) && isdigit((unsigned char)rest->data[digits]))
		*out = *out * 10 + (rest->data[digits++] - '0');
	*rest = slice_range(*rest, digits, rest->length);
	return digits >= min_digits;
}

/* timegm() takes a lock, on which the threads that read a log would queue. Years are counted from
 * March, so that the leap day comes last, and from 400 years early, so that none is negative. */
static int64_t days_since_epoch(int year, int month, int day)
{
	int64_t years = year + 400 - (month <= 2);
	int64_t months = (month + 9) % 12;
	return years * 365 + years / 4 - years / 100 + years / 400 + (months * 153 + 2) / 5 + day -
	       865566;
}

static bool take_date(struct slice *rest, int64_t *out_s)
{
	int year = 0;
	int month = 0;
	int day = 0;
	if (!take_number(rest, 4, 4, &year) || !take_one_of(rest, "-/") ||
	    !take_number(rest, 1, 2, &month) || !take_one_of(rest, "-/") ||
	    !take_number(rest, 1, 2, &day))
		return false;

	if (month < 1 || month > 12 || day < 1 ||
	    days_since_epoch(year, month, day) >= days_since_epoch(year, month + 1, 1))
		return false;
	*out_s = days_since_epoch(year, month, day) * 86400;
	return true;
}

static int64_t take_fraction_ns(struct slice *rest)
{
	int64_t ns = 0;
	int digit = 0;
	for (int64_t scale = NS_PER_S / 10; take_number(rest, 1, 1, &digit); scale /= 10)
		ns += digit * scale;
	return ns;
}

static bool take_time_of_day(struct slice *rest, int64_t *out_ns)
{
	int hour = 0;
	int minute = 0;
	int second = 0;
	if (!take_number(rest, 1, 2, &hour) || !take_one_of(rest, ":") ||
	    !take_number(rest, 2, 2, &minute))
		return false;
	bool has_seconds = take_one_of(rest, ":");
	if (has_seconds && !take_number(rest, 2, 2, &second))
		return false;

	*out_ns = ((hour * 60 + minute) * 60 + second) * NS_PER_S;
	if (has_seconds && take_one_of(rest, ".,"))
		*out_ns += take_fraction_ns(rest);
	return hour < 24 && minute < 60 && second <= 60;
}

static bool parse_zone(struct slice zone, int *out_offset_s)
{
	*out_offset_s = 0;
	if (!zone.length || slice_is_nocase(zone, "Z") || slice_is(zone, "UTC") ||
	    slice_is(zone, "GMT"))
		return true;

	int sign = zone.data[0] == '-' ? -1 : 1;
	int hours = 0;
	int minutes = 0;
	if (!take_one_of(&zone, "+-") || !take_number(&zone, 2, 2, &hours))
		return false;
	take_one_of(&zone, ":");
	if (zone.length && !take_number(&zone, 2, 2, &minutes))
		return false;
	*out_offset_s = sign * (hours * 60 + minutes) * 60;
	return !zone.length && hours < 24 && minutes < 60;
}

bool timestamp_parse(struct slice text, int64_t *out_ns)
{
	struct slice rest = slice_trim(text);
	int64_t date_s = 0;
	int64_t time_ns = 0;
	int offset_s = 0;
	if (!take_date(&rest, &date_s))
		return false;
	if (take_one_of(&rest, "Tt ") && !take_time_of_day(&rest, &time_ns))
		return false;
	if (!parse_zone(slice_trim(rest), &offset_s))
		return false;
	return !__builtin_mul_overflow(date_s - offset_s, NS_PER_S, out_ns) &&
	       !__builtin_add_overflow(*out_ns, time_ns, out_ns);
}

struct short_text timestamp_text(int64_t ns)
{
	time_t seconds = MAX(ns, 0) / NS_PER_S;
	struct tm date;
	gmtime_r(&seconds, &date);

	struct short_text result;
	size_t length = strftime(result.text, sizeof(result.text), "%Y-%m-%dT%H:%M:%S", &date);
	snprintf(result.text + length, sizeof(result.text) - length, ".%03dZ",
	         (int)(MAX(ns, 0) % NS_PER_S / NS_PER_MS));
	return result;
}

struct short_text count_text(uint64_t count)
{
	char digits[24];
	int length = snprintf(digits, sizeof(digits), "%" PRIu64, count);

	struct short_text result = { 0 };
	char *out = result.text;
	for (int i = 0; i < length; i++) {
		if (i && (length - i) % 3 == 0)
			*out++ = ',';
		*out++ = digits[i];
	}
	return result;
}

struct short_text bytes_text(double bytes)
{
	static const char *const units[] = { "B", "KiB", "MiB", "GiB", "TiB" };
	size_t unit = 0;
	for (; bytes >= 999.5 && unit + 1 < ARRAY_LEN(units); unit++)
		bytes /= 1024;
	struct short_text out;
	snprintf(out.text, sizeof(out.text), "%.3g %s", bytes, units[unit]);
	return out;
}

struct short_text real_text(double real)
{
	struct short_text out;
	snprintf(out.text, sizeof(out.text), "%.15g", real);
	if (strtod(out.text, NULL) != real)
		snprintf(out.text, sizeof(out.text), "%.17g", real);
	return out;
}
