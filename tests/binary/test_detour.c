/* The bytes of detours. test_execution.c runs them. */
#include "support/unit.h"

#include "binary/x86_64/detour.h"

#define FROM 0x1000
#define NEAR 0x2000
#define FAR 0x700000000000
#define BYTES(literal) ((struct slice){ literal, sizeof(literal) - 1 })

static void check_bytes(const struct detour *detour, struct slice expected)
{
	assert_int_equal(detour->length, expected.length);
	assert_memory_equal(detour->bytes, expected.data, expected.length);
}

TEST(a_patch_reaches_two_gigabytes)
{
	uint8_t patch[DETOUR_JUMP_BYTES];
	assert_true(detour_patch(patch, FROM, FROM + 5L + INT32_MAX));
	assert_memory_equal(patch, "\xe9\xff\xff\xff\x7f", sizeof(patch));
	assert_false(detour_patch(patch, FROM, FROM + 6L + INT32_MAX));
	assert_true(detour_patch(patch, FAR, FAR + 5 + INT32_MIN));
	assert_false(detour_patch(patch, FAR, FAR + 4 + INT32_MIN));
}

TEST(a_far_jump_goes_through_a_word)
{
	struct detour detour = { .address = NEAR };
	detour_jump(&detour, FAR);
	check_bytes(&detour, BYTES("\xff\x25\0\0\0\0\0\0\0\0\0\x70\0\0"));
}

TEST(a_relative_operand_keeps_its_place_before_an_immediate)
{
	struct slice compare = BYTES("\x80\x3d\x00\x20\0\0\x07"); /* cmpb $7, 0x2000(%rip) */
	struct detour detour = { .address = NEAR };
	assert_true(detour_move(&detour, compare, FROM));
	check_bytes(&detour, BYTES("\x80\x3d\x00\x10\0\0\x07\xe9\xfb\xef\xff\xff"));
	assert_false(detour_move(&(struct detour){ .address = FAR }, compare, FROM));
}

TEST(a_short_jump_grows_and_its_padding_is_dropped)
{
	struct detour detour = { .address = NEAR };
	assert_true(detour_move(&detour, BYTES("\xeb\x0e\x0f\x1f\x00"), FROM));
	check_bytes(&detour, BYTES("\xe9\x0b\xf0\xff\xff"));
}

TEST(a_segment_prefix_stays_and_notrack_goes)
{
	struct detour detour = { .address = NEAR };
	assert_true(detour_prepare_call(&detour, BYTES("\x3e\x65\x41\xff\x50\x08"), FROM));
	check_bytes(&detour, BYTES("\x65\x41\xff\x70\x08\x8f\x44\x24\xf0"));
}

TEST(what_is_no_window_is_refused)
{
	struct detour detour = { .address = NEAR };
	assert_false(detour_move(&detour, BYTES("\xe8\0\0"), FROM));             /* half a call */
	assert_false(detour_move(&detour, BYTES("\xc7\xf8\0\0\0\0"), FROM));     /* xbegin */
	assert_false(detour_move(&detour, BYTES("\xff\xd0\x48\x89\xc7"), FROM)); /* not last */
	assert_false(detour_prepare_call(&detour, BYTES("\xb8\0\0\0\0"), FROM)); /* no call */
}

TEST(a_full_detour_is_refused)
{
	struct detour detour = { .address = NEAR, .length = DETOUR_BYTES_MAX - 4 };
	assert_false(detour_move(&detour, BYTES("\xb8\0\0\0\0"), FROM));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_patch_reaches_two_gigabytes),
		cmocka_unit_test(a_far_jump_goes_through_a_word),
		cmocka_unit_test(a_relative_operand_keeps_its_place_before_an_immediate),
		cmocka_unit_test(a_short_jump_grows_and_its_padding_is_dropped),
		cmocka_unit_test(a_segment_prefix_stays_and_notrack_goes),
		cmocka_unit_test(what_is_no_window_is_refused),
		cmocka_unit_test(a_full_detour_is_refused),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
