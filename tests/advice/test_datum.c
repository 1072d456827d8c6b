#include <float.h>
#include <string.h>

#include "advice/encoding.h"
#include "dice.h"
#include "support/unit.h"

#define NUL datum_null()
#define INT datum_int
#define REAL datum_real
#define YES datum_bool(true)
#define NO datum_bool(false)
#define TEXT(literal) datum_text(literal, sizeof(literal) - 1)

static bool is_same(struct datum a, struct datum b)
{
	return a.type == b.type && datum_order(a, b) == 0 && datum_hash(a, 1) == datum_hash(b, 1);
}

struct example {
	const char *name;
	enum datum_op op;
	struct datum left, right, want;
};

static void check_examples(const struct example *examples, size_t count)
{
	for (const struct example *example = examples; example < examples + count; example++) {
		struct datum got = datum_apply(example->op, example->left, example->right);
		CHECK(is_same(got, example->want), example->name);
	}
}

TEST(arithmetic_is_defined_for_all_operands)
{
	const struct example examples[] = {
		{ "halves make a whole", DATUM_ADD, REAL(0.5), REAL(1.5), INT(2) },
		{ "a numeral counts", DATUM_ADD, TEXT("40"), INT(2), INT(42) },
		{ "a bool counts", DATUM_ADD, YES, INT(2), INT(3) },
		{ "a word does not", DATUM_ADD, TEXT("4x"), INT(2), NUL },
		{ "null spreads", DATUM_MULTIPLY, NUL, INT(0), NUL },
		{ "overflow goes on", DATUM_ADD, INT(INT64_MAX), INT(1), REAL(0x1p63) },
		{ "infinity is null", DATUM_MULTIPLY, REAL(DBL_MAX), INT(2), NUL },
		{ "division is real", DATUM_DIVIDE, INT(7), INT(2), REAL(3.5) },
		{ "or exact", DATUM_DIVIDE, INT(INT64_MAX), INT(7), INT(INT64_MAX / 7) },
		{ "by zero", DATUM_DIVIDE, INT(7), INT(0), NUL },
		{ "the least by -1", DATUM_DIVIDE, INT(INT64_MIN), INT(-1), REAL(0x1p63) },
		{ "its remainder", DATUM_REMAINDER, INT(INT64_MIN), INT(-1), INT(0) },
		{ "remainder by zero", DATUM_REMAINDER, REAL(1.5), INT(0), NUL },
		{ "remainder of reals", DATUM_REMAINDER, REAL(-1e9), REAL(0.3),
		  REAL(fmod(-1e9, 0.3)) },
		{ "too long a division", DATUM_REMAINDER, REAL(1e300), INT(7), NUL },
		{ "the least negated", DATUM_NEGATE, INT(INT64_MIN), NUL, REAL(0x1p63) },
		{ "magnitude", DATUM_ABS, TEXT("-2.5"), NUL, REAL(2.5) },
		{ "floor", DATUM_FLOOR, REAL(-2.5), NUL, INT(-3) },
		{ "floor of a huge real", DATUM_FLOOR, REAL(-1e30), NUL, REAL(-1e30) },
	};
	check_examples(examples, ARRAY_LEN(examples));
}

TEST(comparisons_and_logic_have_three_values)
{
	const struct example examples[] = {
		{ "null equals nothing", DATUM_EQUAL, NUL, NUL, NUL },
		{ "a numeral and a number", DATUM_EQUAL, TEXT("2.0"), INT(2), YES },
		{ "two texts", DATUM_LESS, TEXT("10"), TEXT("9"), YES },
		{ "a word and a number", DATUM_UNEQUAL, TEXT("two"), INT(2), YES },
		{ "have no order", DATUM_GREATER, TEXT("two"), INT(2), NUL },
		{ "exactly", DATUM_LESS, INT(INT64_MAX), REAL(0x1p63), YES },
		{ "a negative fraction", DATUM_GREATER, INT(-2), REAL(-2.5), YES },
		{ "false and null", DATUM_AND, NUL, NO, NO },
		{ "true and null", DATUM_AND, YES, NUL, NUL },
		{ "true or null", DATUM_OR, NUL, INT(3), YES },
		{ "false or null", DATUM_OR, NO, NUL, NUL },
		{ "not null", DATUM_NOT, NUL, NUL, NUL },
	};
	check_examples(examples, ARRAY_LEN(examples));
}

TEST(text_is_matched_by_characters)
{
	const struct example examples[] = {
		{ "a retry", DATUM_LIKE, TEXT("aab/aac"), TEXT("%aac"), YES },
		{ "all of it", DATUM_LIKE, TEXT("abc"), TEXT("a_"), NO },
		{ "one character", DATUM_MATCHES, TEXT("né"), TEXT("n?"), YES },
		{ "not one byte", DATUM_MATCHES, TEXT("€"), TEXT("*??"), NO },
		{ "the other's signs", DATUM_MATCHES, TEXT("abc"), TEXT("a%"), NO },
		{ "nothing", DATUM_MATCHES, TEXT(""), TEXT("**"), YES },
		{ "at the end", DATUM_CONTAINS, TEXT("a long haystack"), TEXT("g haystack"), YES },
		{ "too long", DATUM_ENDS_WITH, TEXT("b"), TEXT("ab"), NO },
		{ "a prefix", DATUM_STARTS_WITH, TEXT("ab"), TEXT("a"), YES },
		{ "no text", DATUM_CONTAINS, INT(12), TEXT("1"), NUL },
	};
	check_examples(examples, ARRAY_LEN(examples));
}

TEST(numerals_are_read_as_libc_reads_them)
{
	static const char *const numbers[] = {
		"0",
		"-12",
		"+7",
		"0.1",
		".5",
		"5.",
		"1e3",
		"1.25E-3",
		"123456.789",
		"-0.0",
		"1e-999",
		"9e22",
		"-9223372036854775808",
	};
	for (size_t i = 0; i < ARRAY_LEN(numbers); i++) {
		struct datum got = datum_number(datum_text(numbers[i], strlen(numbers[i])));
		CHECK(is_same(got, REAL(strtod(numbers[i], NULL))), numbers[i]);
	}
	assert_true(is_same(datum_number(TEXT("9223372036854775807")), INT(INT64_MAX)));

	static const char *const words[] = {
		"", "-", ".", "1e", " 1", "1 ", "0x10", "nan", "1e999"
	};
	for (size_t i = 0; i < ARRAY_LEN(words); i++)
		CHECK(is_same(datum_number(datum_text(words[i], strlen(words[i]))), NUL), words[i]);
}

static double real_of(struct datum number)
{
	return number.type == DATUM_REAL ? number.real : (double)number.integer;
}

TEST(buckets_ascend_and_are_narrow)
{
	for (int i = -256; i <= 256; i++)
		assert_true(is_same(datum_of_bucket(datum_bucket(INT(i))), INT(i)));

	int32_t last = 0;
	for (int i = -20000; i < 40000; i++) {
		double value = pow(1.003, i);
		int32_t bucket = datum_bucket(REAL(value));
		assert_true(bucket >= last);
		assert_int_equal(datum_bucket(REAL(-value)), -bucket);
		assert_int_equal(datum_bucket(datum_of_bucket(bucket)), bucket);
		CHECK_NEAR(real_of(datum_of_bucket(bucket)), value, value * 0.004);
		last = bucket;
	}
	assert_int_equal(datum_of_bucket(datum_bucket(REAL(DBL_MAX))).type, DATUM_REAL);
	assert_int_equal(datum_of_bucket(INT32_MIN).type, DATUM_NULL);
}

static void check_encoding(struct datum datum)
{
	uint8_t bytes[400] = { 0 };
	struct room room = { bytes, bytes + sizeof(bytes) };
	assert_true(encode_datum(&room, &datum));

	struct datum decoded = { 0 };
	struct source whole = { bytes, room.at }, cut = { bytes, room.at - 1 };
	assert_false(decode_datum(&cut, &decoded));
	assert_true(decode_datum(&whole, &decoded));
	assert_ptr_equal(whole.at, whole.end);
	assert_true(is_same(decoded, datum));
}

TEST(values_survive_their_encoding)
{
	check_encoding(NUL);
	check_encoding(YES);
	check_encoding(REAL(-0.1));
	for (int shift = 0; shift < 64; shift++) {
		for (uint64_t step = 0; step < 3; step++) {
			uint64_t near_power = (1ULL << shift) + step - 1;
			check_encoding(INT((int64_t)near_power));
			check_encoding(INT((int64_t)-near_power));
		}
	}
	struct dice dice = { 1 };
	char text[300];
	for (size_t length = 0; length < sizeof(text); length++) {
		text[length] = (char)dice_word(&dice);
		check_encoding(datum_text(text, length));
		check_encoding(INT((int64_t)length));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(arithmetic_is_defined_for_all_operands),
		cmocka_unit_test(comparisons_and_logic_have_three_values),
		cmocka_unit_test(text_is_matched_by_characters),
		cmocka_unit_test(numerals_are_read_as_libc_reads_them),
		cmocka_unit_test(buckets_ascend_and_are_narrow),
		cmocka_unit_test(values_survive_their_encoding),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
