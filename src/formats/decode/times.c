#include "formats/decode/times.h"

#include "base/memory.h"

#define EXPONENT_MAX 400
#define UINT64_DIGITS 19
#define DIGITS_LIMIT ((__int128)1000000000000 * 100000000000)

static bool parse_exponent(struct slice text, int *exponent)
{
	int64_t value = 0;
	if ((text.data[0] != 'e' && text.data[0] != 'E') ||
	    !slice_to_int(slice_range(text, 1, text.length), &value))
		return false;
	*exponent += (int)MAX(MIN(value, EXPONENT_MAX), -EXPONENT_MAX);
	return true;
}

/* Nearly every time is one, and needs no wide arithmetic. */
static bool parse_plain_integer(struct slice text, struct decimal *out)
{
	if (!text.length || text.length > UINT64_DIGITS)
		return false;
	uint64_t value = 0;
	for (size_t i = 0; i < text.length; i++) {
		unsigned digit = text.data[i] - '0';
		if (digit > 9)
			return false;
		value = value * 10 + digit;
	}
	*out = (struct decimal){ value, 0 };
	return true;
}

bool decimal_parse(struct slice text, struct decimal *out)
{
	if (parse_plain_integer(text, out))
		return true;

	bool negative = text.length && text.data[0] == '-';
	size_t at = negative || (text.length && text.data[0] == '+');
	struct decimal number = { 0 };
	bool has_digits = false;
	bool in_fraction = false;
	for (; at < text.length; at++) {
		int digit = text.data[at] - '0';
		if (text.data[at] == '.' && !in_fraction) {
			in_fraction = true;
			continue;
		}
		if (digit < 0 || digit > 9)
			break;
		has_digits = true;
		if (number.digits < DIGITS_LIMIT) {
			number.digits = number.digits * 10 + digit;
			number.exponent -= in_fraction;
		} else {
			number.exponent += !in_fraction;
		}
	}
	if (!has_digits || (at < text.length &&
	                    !parse_exponent(slice_range(text, at, text.length), &number.exponent)))
		return false;
	*out = (struct decimal){ negative ? -number.digits : number.digits, number.exponent };
	return true;
}

int64_t decimal_to_ns(struct decimal amount, int64_t unit_ns)
{
	__int128 ns = (amount.digits < 0 ? -amount.digits : amount.digits) * unit_ns;
	for (int i = 0; i < amount.exponent && ns && ns < TIME_INVALID; i++)
		ns *= 10;
	for (int i = amount.exponent; i < 0 && ns; i++)
		ns = (ns + (i == -1 ? 5 : 0)) / 10;
	if (ns >= TIME_INVALID)
		return TIME_INVALID;
	return (int64_t)(amount.digits < 0 ? -ns : ns);
}

int64_t time_after(int64_t start_ns, int64_t duration_ns)
{
	int64_t end_ns = 0;
	if (start_ns == TIME_ABSENT || duration_ns == TIME_ABSENT)
		return TIME_ABSENT;
	if (duration_ns == TIME_INVALID || __builtin_add_overflow(start_ns, duration_ns, &end_ns))
		return TIME_INVALID;
	return end_ns;
}
