#include "base/map.h"
#include "store/codec/columns.h"
#include "store/codec/request_block.h"
#include "store/codec/span_block.h"
#include "store/codec/span_layout.h"
#include "store/fixture.h"

static void check_round_trip(struct span_batch *want)
{
	struct buffer block = { 0 };
	struct span_batch got = { 0 };
	span_block_encode(want->spans.items, want->spans.count, &block);
	MUST(span_block_decode, buffer_slice(&block), &got);
	assert_int_equal(got.spans.count, want->spans.count);
	for (size_t i = 0; i < got.spans.count; i++)
		assert_same_span(&got.spans.items[i], &want->spans.items[i]);
	span_batch_free(&got);
	buffer_free(&block);
}

TEST(spans_keep_their_order_and_content)
{
	struct span_batch want = { 0 };
	check_round_trip(&want);
	sample_traces(&want, 1, 300, 4);
	check_round_trip(&want); /* all in microseconds */
	sample_oddities(&want);
	sample_oddities(&want);
	for (size_t i = 0; i < want.spans.count; i++) {
		struct span *other = &want.spans.items[hash_pair(i, 0) % (i + 1)];
		struct span moved = *other;
		*other = want.spans.items[i];
		want.spans.items[i] = moved;
	}
	check_round_trip(&want);
	span_batch_free(&want);
}

TEST(any_changed_or_missing_byte_is_noticed)
{
	struct span_batch batch = { 0 };
	struct buffer block = { 0 };
	sample_oddities(&batch);
	span_block_encode(batch.spans.items, batch.spans.count, &block);
	for (size_t i = 0; i < block.length; i++) {
		struct slice start = { block.data, i };
		assert_int_equal(span_block_decode(start, &batch, &store_error), -EBADMSG);
		block.data[i] ^= 4;
		assert_int_equal(span_block_decode(buffer_slice(&block), &batch, &store_error),
		                 -EBADMSG);
		block.data[i] ^= 4;
	}
	assert_int_equal(batch.spans.count, 5);
	assert_int_equal(request_block_decode(buffer_slice(&block), &(struct request_rows){ 0 },
	                                      &store_error),
	                 -EBADMSG);
	span_batch_free(&batch);
	buffer_free(&block);
}

static struct buffer mutate(const struct column *columns, uint64_t seed)
{
	struct buffer copies[SPAN_COLUMN_COUNT] = { 0 };
	for (size_t i = 0; i < SPAN_COLUMN_COUNT; i++) {
		buffer_append(&copies[i], columns[i].rest);
		uint64_t random = hash_pair(seed, i);
		if (copies[i].length && random % (i == COLUMN_STRUCTURE ? 2 : 16) == 0)
			copies[i].data[(random >> 8) % copies[i].length] = (char)(random >> 56);
	}
	struct buffer block = { 0 };
	columns_pack(copies, SPAN_COLUMN_COUNT, &block);
	return block;
}

TEST(nonsense_with_a_right_checksum_does_no_harm)
{
	struct span_batch batch = { 0 };
	struct buffer block = { 0 };
	struct column columns[SPAN_COLUMN_COUNT];
	sample_oddities(&batch);
	span_block_encode(batch.spans.items, batch.spans.count, &block);
	MUST(columns_unpack, buffer_slice(&block), columns, SPAN_COLUMN_COUNT, &batch.arena);
	size_t refusals = 0;
	for (uint64_t seed = 0; seed < 3000; seed++) {
		struct buffer mutant = mutate(columns, seed);
		struct span_batch got = { 0 };
		int rc = span_block_decode(buffer_slice(&mutant), &got, &store_error);
		assert_int_equal(got.spans.count, rc ? 0 : 5);
		refusals += rc == -EBADMSG;
		span_batch_free(&got);
		buffer_free(&mutant);
	}
	assert_in_range(refusals, 500, 2900);
	span_batch_free(&batch);
	buffer_free(&block);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(spans_keep_their_order_and_content),
		cmocka_unit_test(any_changed_or_missing_byte_is_noticed),
		cmocka_unit_test(nonsense_with_a_right_checksum_does_no_harm),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
