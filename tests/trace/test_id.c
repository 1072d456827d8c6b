#include "support/unit.h"

#include "base/memory.h"
#include "trace/id.h"

TEST(hex_is_padded_on_the_left_and_never_shortened)
{
	static const struct {
		const char *text;
		struct trace_id id;
		const char *printed;
	} cases[] = {
		{ "", { 0, 0 }, "0000000000000000" },
		{ "0000", { 0, 0 }, "0000000000000000" },
		{ "AbC", { 0, 0xabc }, "0000000000000abc" },
		{ "10000000000000002", { 1, 2 }, "00000000000000010000000000000002" },
		{ "123e4567-e89b-12d3-a456-426614174000",
		  { 0x123e4567e89b12d3, 0xa456426614174000 },
		  "123e4567e89b12d3a456426614174000" },
	};
	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		struct trace_id id = trace_id_parse(slice_of(cases[i].text));
		struct id_text printed = trace_id_text(id, false);
		CHECK(trace_id_equals(id, cases[i].id), cases[i].text);
		assert_string_equal(printed.text, cases[i].printed);
	}
}

TEST(a_wide_id_keeps_its_leading_zeros)
{
	struct id_text printed = trace_id_text((struct trace_id){ 0, 0xabc }, true);
	assert_string_equal(printed.text, "00000000000000000000000000000abc");
}

TEST(a_span_id_has_up_to_sixteen_digits_and_zero_is_none)
{
	assert_int_equal(span_id_parse(slice_of("")), 0);
	assert_int_equal(span_id_parse(slice_of("0000000000000000")), 0);
	assert_int_equal(span_id_parse(slice_of("ffffffffffffffff")), UINT64_MAX);
	assert_int_not_equal(span_id_parse(slice_of("10000000000000002")), 2);
}

TEST(other_text_prints_as_it_was_written)
{
	static const char *const cases[] = {
		"span-A", "span-a", "0x1f", "-1", "1.2.3", "123456789012345678901234567890123",
	};
	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		struct id_text span = span_id_text(span_id_parse(slice_of(cases[i])));
		struct id_text trace = trace_id_text(trace_id_parse(slice_of(cases[i])), true);
		assert_string_equal(span.text, cases[i]);
		assert_string_equal(trace.text, cases[i]);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(hex_is_padded_on_the_left_and_never_shortened),
		cmocka_unit_test(a_wide_id_keeps_its_leading_zeros),
		cmocka_unit_test(a_span_id_has_up_to_sixteen_digits_and_zero_is_none),
		cmocka_unit_test(other_text_prints_as_it_was_written),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
