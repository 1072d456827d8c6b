#include "result/numbers.h"

#include <math.h>
#include <stdio.h>

#include "base/vec.h"

#define DECIMALS_MAX 9
#define WHOLE_MAX 1e18
#define P_VALUE_SHOWN_MIN 1e-9

/* Rounded to so many significant digits, or to a whole number, with no zeros at the end. */
static struct short_text rounded_text(double number, int digits)
{
	struct short_text out;
	int whole_digits = number ? (int)floor(log10(fabs(number))) + 1 : digits;
	int decimals = MIN(MAX(digits - whole_digits, 0), DECIMALS_MAX);
	int length = snprintf(out.text, sizeof(out.text), "%.*f", decimals, number);
	while (decimals && out.text[length - 1] == '0')
		length--;
	length -= out.text[length - 1] == '.';
	out.text[length] = '\0';
	return out;
}

static struct short_text joined_text(const char *prefix, struct short_text text, const char *suffix)
{
	struct short_text out;
	snprintf(out.text, sizeof(out.text), "%s%.30s%s", prefix, text.text, suffix);
	return out;
}

struct short_text amount_text(double amount)
{
	double size = fabs(amount);
	if (!(size < WHOLE_MAX))
		return real_text(amount);
	struct short_text digits = size < 100 ? rounded_text(size, 3) : count_text(llround(size));
	return joined_text(amount < 0 ? "-" : "", digits, "");
}

struct short_text percent_text(double share)
{
	double percent = 100 * share;
	bool is_small = percent > 0 && percent < 9.5;
	return joined_text("", is_small ? rounded_text(percent, 2) : amount_text(rint(percent)),
	                   "%");
}

struct short_text change_text(double ns)
{
	return joined_text(ns <= -0.5 ? "-" : "+", duration_text(fabs(ns)), "");
}

struct short_text p_value_text(double p)
{
	struct short_text out = { "p < 1e-9" };
	if (p >= P_VALUE_SHOWN_MIN)
		snprintf(out.text, sizeof(out.text), "p = %.1g", p);
	return out;
}

struct short_text leading_count_text(uint64_t count)
{
	return count == 1 ? (struct short_text){ "One" } : count_text(count);
}
