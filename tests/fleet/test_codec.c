/* The messages between node and server, whole and damaged. */
#include "fleet/protocol/messages.h"
#include "support/unit.h"

static struct buffer encoded_dispatch(void)
{
	struct dispatch dispatch = {
		.sequence = 7, .epoch_ns = -1, .usage.record_cost_ns = 31.5, .spans = { "a\0b", 3 }
	};
	struct point point = { POINT_VARIABLE, SYMBOL("shop"), SYMBOL("items"), .is_leaf = true };
	vec_push(&dispatch.points, (struct listed_point){ 3, point });
	vec_push(&dispatch.sightings, (struct stack_sighting){ .trace = { UINT64_MAX, 2 } });
	vec_push(&dispatch.sightings.items->points, (struct point_number){ UINT32_MAX });
	struct buffer bytes = { 0 };
	codec_encode(&dispatch_layout, &dispatch, &bytes);
	codec_free(&dispatch_layout, &dispatch);
	return bytes;
}

static void every_kind_of_member_comes_back_and_later_ones_are_passed_over(void **state)
{
	(void)state;
	struct buffer bytes = encoded_dispatch();
	buffer_append(&bytes, slice_of("\xf8\x07\x01")); /* field 127 */
	struct dispatch dispatch = { 0 };
	assert_true(codec_decode(&dispatch_layout, buffer_slice(&bytes), &dispatch));
	assert_true(dispatch.sequence == 7 && dispatch.epoch_ns == -1);
	assert_true(dispatch.usage.record_cost_ns == 31.5);
	assert_memory_equal(dispatch.spans.data, "a\0b", 3);
	const struct point *point = &dispatch.points.items->point;
	assert_true(point->name == SYMBOL("items") && !point->file && point->is_leaf);
	assert_int_equal(dispatch.sightings.items->trace.high, UINT64_MAX);
	assert_int_equal(dispatch.sightings.items->points.items->index, UINT32_MAX);
	codec_free(&dispatch_layout, &dispatch);
	buffer_free(&bytes);
}

static void damage_is_refused_or_harmless(void **state)
{
	(void)state;
	struct buffer bytes = encoded_dispatch();
	size_t refused = 0;
	for (size_t bit = 0; bit < 8 * bytes.length; bit++) {
		char *copy = memory_duplicate(bytes.data, bytes.length, 1);
		copy[bit / 8] = (char)(copy[bit / 8] ^ 1 << bit % 8);
		struct dispatch dispatch = { 0 };
		refused += !codec_decode(&dispatch_layout, (struct slice){ copy, bytes.length },
		                         &dispatch);
		codec_free(&dispatch_layout, &dispatch);
		free(copy);
	}
	assert_true(refused > bytes.length);
	buffer_free(&bytes);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_kind_of_member_comes_back_and_later_ones_are_passed_over),
		cmocka_unit_test(damage_is_refused_or_harmless),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
