#include "advice/datum.h"

#include "advice/bytes.h"
#include "advice/match.h"
#include "advice/numeral.h"
#include "advice/real.h"

#define ORDER(left, right) (((left) > (right)) - ((left) < (right)))

#define FRACTION_BITS 52
#define EXPONENT_BIAS 1023
#define SIGN_BIT (1ULL << 63)
#define INFINITY_BITS (0x7ffULL << FRACTION_BITS)

/* A bucket is a real that is rounded to 7 of the 52 bits of its fraction. */
#define BUCKET_SHIFT 45
#define BUCKET_MAX ((int32_t)(INFINITY_BITS >> BUCKET_SHIFT) - 1)

static uint64_t magnitude_bits(double real)
{
	return bits_of_real(real) & ~SIGN_BIT;
}

static bool is_negative(double real)
{
	return bits_of_real(real) & SIGN_BIT;
}

struct truncation {
	int64_t whole;
	bool fits, has_fraction;
};

static struct truncation truncate_real(double real)
{
	if (magnitude_bits(real) >= bits_of_real(0x1p63))
		return (struct truncation){ INT64_MIN, bits_of_real(real) == bits_of_real(-0x1p63),
			                    false };
	int exponent = (int)(magnitude_bits(real) >> FRACTION_BITS) - EXPONENT_BIAS;
	if (exponent < 0)
		return (struct truncation){ 0, true, magnitude_bits(real) != 0 };
	uint64_t digits = SIGN_BIT | bits_of_real(real) << (63 - FRACTION_BITS);
	int64_t whole = (int64_t)(digits >> (63 - exponent));
	return (struct truncation){ is_negative(real) ? -whole : whole, true,
		                    digits << exponent << 1 != 0 };
}

struct datum datum_real(double real)
{
	if (magnitude_bits(real) >= INFINITY_BITS)
		return datum_null();
	struct truncation truncation = truncate_real(real);
	if (truncation.fits && !truncation.has_fraction)
		return datum_int(truncation.whole);
	return (struct datum){ DATUM_REAL, .real = real };
}

struct datum datum_microseconds(int64_t ns)
{
	return ns % 1000 ? datum_real(real_compute(DATUM_DIVIDE, real_of_integer(ns), 1000))
	                 : datum_int(ns / 1000);
}

struct datum datum_number(struct datum datum)
{
	if (datum.type == DATUM_TEXT)
		return numeral_parse(datum.text, datum.length);
	return datum.type == DATUM_BOOL ? datum_int(datum.integer) : datum;
}

static double real_of(struct datum number)
{
	return number.type == DATUM_REAL ? number.real : real_of_integer(number.integer);
}

static bool has_truth(struct datum datum)
{
	return datum.type != DATUM_NULL && datum.type != DATUM_TEXT;
}

bool datum_is_true(struct datum datum)
{
	return has_truth(datum) && datum.integer != 0; /* a real is never 0 */
}

static bool is_false(struct datum datum)
{
	return has_truth(datum) && datum.integer == 0;
}

/* Exactly, though a large integer has no real of its own. */
static int order_int_and_real(int64_t integer, double real)
{
	struct truncation truncation = truncate_real(real);
	if (truncation.fits && (integer != truncation.whole || !truncation.has_fraction))
		return ORDER(integer, truncation.whole);
	return is_negative(real) ? 1 : -1;
}

static int64_t rank_of(double real)
{
	return is_negative(real) ? -(int64_t)magnitude_bits(real) : (int64_t)magnitude_bits(real);
}

static int order_texts(struct datum left, struct datum right)
{
	const uint8_t *a = (const uint8_t *)left.text, *b = (const uint8_t *)right.text;
	size_t shared = left.length < right.length ? left.length : right.length;
	size_t at = 0;
	while (at + 8 <= shared && word_load(a + at) == word_load(b + at))
		at += 8;
	while (at < shared && a[at] == b[at])
		at++;
	return at < shared ? ORDER(a[at], b[at]) : ORDER(left.length, right.length);
}

int datum_order(struct datum left, struct datum right)
{
	if (left.type == DATUM_INT && right.type == DATUM_REAL)
		return order_int_and_real(left.integer, right.real);
	if (left.type == DATUM_REAL && right.type == DATUM_INT)
		return -order_int_and_real(right.integer, left.real);
	if (left.type != right.type)
		return ORDER(left.type, right.type);
	switch (left.type) {
	case DATUM_NULL:
		return 0;
	case DATUM_REAL:
		return ORDER(rank_of(left.real), rank_of(right.real));
	case DATUM_TEXT:
		return order_texts(left, right);
	default:
		return ORDER(left.integer, right.integer);
	}
}

uint64_t datum_hash(struct datum datum, uint64_t seed)
{
	if (datum.type == DATUM_TEXT)
		return bytes_hash((const uint8_t *)datum.text, datum.length, seed);
	return word_mix(seed + datum.type, datum.type == DATUM_NULL ? 0 : datum.integer);
}

/* False if the result is no integer. */
static bool compute_integers(enum datum_op op, int64_t left, int64_t right, int64_t *out)
{
	switch (op) {
	case DATUM_ADD:
		return !__builtin_add_overflow(left, right, out);
	case DATUM_SUBTRACT:
		return !__builtin_sub_overflow(left, right, out);
	case DATUM_MULTIPLY:
		return !__builtin_mul_overflow(left, right, out);
	case DATUM_DIVIDE:
		if (right == -1)
			return !__builtin_sub_overflow(0, left, out);
		*out = left / right;
		return left % right == 0;
	default:
		*out = right == -1 ? 0 : left % right;
		return true;
	}
}

/* Long division, which is exact. A quotient of more than 64 bits would take too long. */
static struct datum remainder_of_reals(double left, double right)
{
	double rest = real_of_bits(magnitude_bits(left));
	double step = real_of_bits(magnitude_bits(right));
	if (rank_of(real_compute(DATUM_DIVIDE, rest, step)) >= rank_of(0x1p64))
		return datum_null();

	int64_t half = rank_of(real_compute(DATUM_DIVIDE, rest, 2));
	int doublings = 0;
	for (; doublings < 64 && rank_of(step) <= half; doublings++)
		step = real_compute(DATUM_MULTIPLY, step, 2);
	for (; doublings >= 0; doublings--) {
		if (rank_of(rest) >= rank_of(step))
			rest = real_compute(DATUM_SUBTRACT, rest, step);
		step = real_compute(DATUM_DIVIDE, step, 2);
	}
	return datum_real(is_negative(left) ? -rest : rest);
}

static struct datum compute(enum datum_op op, struct datum left, struct datum right)
{
	left = datum_number(left);
	right = datum_number(right);
	if (left.type == DATUM_NULL || right.type == DATUM_NULL)
		return datum_null();
	if ((op == DATUM_DIVIDE || op == DATUM_REMAINDER) && is_false(right))
		return datum_null();

	int64_t integer;
	if (left.type == DATUM_INT && right.type == DATUM_INT &&
	    compute_integers(op, left.integer, right.integer, &integer))
		return datum_int(integer);
	if (op == DATUM_REMAINDER)
		return remainder_of_reals(real_of(left), real_of(right));
	return datum_real(real_compute(op, real_of(left), real_of(right)));
}

static struct datum compare(enum datum_op op, struct datum left, struct datum right)
{
	if (left.type == DATUM_NULL || right.type == DATUM_NULL)
		return datum_null();
	if (left.type != right.type) {
		left = datum_number(left);
		right = datum_number(right);
	}
	/* A word is unequal to a number, but neither less nor greater. */
	bool has_order = left.type != DATUM_NULL && right.type != DATUM_NULL;
	if (!has_order && op != DATUM_EQUAL && op != DATUM_UNEQUAL)
		return datum_null();

	int order = datum_order(left, right);
	switch (op) {
	case DATUM_EQUAL:
		return datum_bool(order == 0);
	case DATUM_UNEQUAL:
		return datum_bool(order != 0);
	case DATUM_LESS:
		return datum_bool(order < 0);
	case DATUM_LESS_OR_EQUAL:
		return datum_bool(order <= 0);
	case DATUM_GREATER:
		return datum_bool(order > 0);
	default:
		return datum_bool(order >= 0);
	}
}

static struct datum connect_truths(enum datum_op op, struct datum left, struct datum right)
{
	if (op == DATUM_AND && (is_false(left) || is_false(right)))
		return datum_bool(false);
	if (op == DATUM_OR && (datum_is_true(left) || datum_is_true(right)))
		return datum_bool(true);
	return has_truth(left) && has_truth(right) ? datum_bool(op == DATUM_AND) : datum_null();
}

static struct datum match(enum datum_op op, struct datum text, struct datum pattern)
{
	if (text.type != DATUM_TEXT || pattern.type != DATUM_TEXT)
		return datum_null();
	switch (op) {
	case DATUM_LIKE:
		return datum_bool(match_wildcards(text, pattern, '%', '_'));
	case DATUM_MATCHES:
		return datum_bool(match_wildcards(text, pattern, '*', '?'));
	case DATUM_CONTAINS:
		return datum_bool(match_anywhere(text, pattern));
	case DATUM_STARTS_WITH:
		return datum_bool(match_at(text, 0, pattern));
	default:
		return datum_bool(pattern.length <= text.length &&
		                  match_at(text, text.length - pattern.length, pattern));
	}
}

static struct datum negate(struct datum datum)
{
	return compute(DATUM_SUBTRACT, datum_int(0), datum);
}

static struct datum round_down(struct datum number)
{
	if (number.type != DATUM_REAL || !truncate_real(number.real).fits)
		return number;
	return datum_int(truncate_real(number.real).whole - is_negative(number.real));
}

static struct datum magnitude_of(struct datum number)
{
	return number.type != DATUM_NULL && is_negative(real_of(number)) ? negate(number) : number;
}

struct datum datum_apply(enum datum_op op, struct datum left, struct datum right)
{
	switch (op) {
	case DATUM_ADD ... DATUM_REMAINDER:
		return compute(op, left, right);
	case DATUM_EQUAL ... DATUM_GREATER_OR_EQUAL:
		return compare(op, left, right);
	case DATUM_AND:
	case DATUM_OR:
		return connect_truths(op, left, right);
	case DATUM_LIKE ... DATUM_ENDS_WITH:
		return match(op, left, right);
	case DATUM_NEGATE:
		return negate(left);
	case DATUM_NOT:
		return has_truth(left) ? datum_bool(is_false(left)) : datum_null();
	case DATUM_IS_NULL:
		return datum_bool(left.type == DATUM_NULL);
	case DATUM_ABS:
		return magnitude_of(datum_number(left));
	case DATUM_FLOOR:
		return round_down(datum_number(left));
	default:
		return datum_null();
	}
}

int32_t datum_bucket(struct datum number)
{
	uint64_t bits = bits_of_real(real_of(number));
	uint64_t rounded = ((bits & ~SIGN_BIT) + (1ULL << (BUCKET_SHIFT - 1))) >> BUCKET_SHIFT;
	int32_t bucket = rounded > BUCKET_MAX ? BUCKET_MAX : (int32_t)rounded;
	return bits & SIGN_BIT ? -bucket : bucket;
}

struct datum datum_of_bucket(int32_t bucket)
{
	if (bucket > BUCKET_MAX || bucket < -BUCKET_MAX)
		return datum_null();
	double magnitude = real_of_bits((uint64_t)(bucket < 0 ? -bucket : bucket) << BUCKET_SHIFT);
	return datum_real(bucket < 0 ? -magnitude : magnitude);
}
