#include "advice/numeral.h"

#include "advice/real.h"

#define EXPONENT_MAX 400   /* beyond it, every real is infinite or zero */
#define EXACT_POWER_MAX 22 /* of ten, in a real */

struct numeral {
	const char *at, *end;
	uint64_t digits;
	int64_t exponent; /* of ten */
};

static bool take(struct numeral *numeral, char wanted)
{
	if (numeral->at == numeral->end || *numeral->at != wanted)
		return false;
	numeral->at++;
	return true;
}

static bool take_sign(struct numeral *numeral)
{
	return !take(numeral, '+') && take(numeral, '-');
}

static bool is_at_digit(const struct numeral *numeral)
{
	return numeral->at < numeral->end && *numeral->at >= '0' && *numeral->at <= '9';
}

static bool take_digits(struct numeral *numeral, bool is_fraction)
{
	bool any = is_at_digit(numeral);
	for (; is_at_digit(numeral); numeral->at++) {
		if (numeral->digits < UINT64_MAX / 10)
			numeral->digits = numeral->digits * 10 + (*numeral->at - '0');
		else
			numeral->exponent++;
		numeral->exponent -= is_fraction;
	}
	return any;
}

static bool take_exponent(struct numeral *numeral)
{
	bool is_negative = take_sign(numeral);
	bool any = is_at_digit(numeral);
	int64_t exponent = 0;
	for (; is_at_digit(numeral); numeral->at++) {
		if (exponent < INT32_MAX)
			exponent = exponent * 10 + (*numeral->at - '0');
	}
	numeral->exponent += is_negative ? -exponent : exponent;
	return any;
}

static double scale(double value, int64_t exponent)
{
	int64_t left = exponent < 0 ? -exponent : exponent;
	if (left > EXPONENT_MAX)
		left = EXPONENT_MAX;
	while (left) {
		double power = 1;
		for (int i = 0; i < EXACT_POWER_MAX && left; i++, left--)
			power *= 10; /* exactly, so it raises nothing */
		value = real_compute(exponent < 0 ? DATUM_DIVIDE : DATUM_MULTIPLY, value, power);
	}
	return value;
}

struct datum numeral_parse(const char *text, size_t length)
{
	if (!length)
		return datum_null();

	struct numeral numeral = { .at = text, .end = text + length };
	bool is_negative = take_sign(&numeral);
	bool has_whole = take_digits(&numeral, false);
	bool has_fraction = take(&numeral, '.') && take_digits(&numeral, true);
	if (!has_whole && !has_fraction)
		return datum_null();
	if ((take(&numeral, 'e') || take(&numeral, 'E')) && !take_exponent(&numeral))
		return datum_null();
	if (numeral.at != numeral.end)
		return datum_null();

	if (!numeral.exponent && numeral.digits <= INT64_MAX)
		return datum_int(is_negative ? -(int64_t)numeral.digits : (int64_t)numeral.digits);
	double magnitude = scale(real_of_unsigned(numeral.digits), numeral.exponent);
	return datum_real(is_negative ? -magnitude : magnitude);
}
