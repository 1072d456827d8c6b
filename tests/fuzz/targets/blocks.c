/* A store's blocks, with columns that are edited beneath a right checksum. */
#include "fuzz/edits.h"
#include "store/codec/columns.h"
#include "store/codec/request_block.h"
#include "store/codec/span_block.h"
#include "store/codec/span_layout.h"
#include "store/samples.h"

#define ROW_COUNT 3

static size_t count_columns(struct slice block)
{
	struct column header = { .rest = block };
	column_take_word(&header); /* the checksum */
	column_take(&header);      /* the version */
	return column_take_up_to(&header, SPAN_COLUMN_COUNT);
}

static void edit_block(struct buffer *block, struct slice edits)
{
	size_t count = count_columns(buffer_slice(block));
	struct column columns[SPAN_COLUMN_COUNT];
	struct arena arena = { 0 };
	int rc = columns_unpack(buffer_slice(block), columns, count, &arena, &(struct error){ 0 });
	assert(!rc);

	struct buffer copies[SPAN_COLUMN_COUNT] = { 0 };
	struct area areas[SPAN_COLUMN_COUNT];
	for (size_t i = 0; i < count; i++) {
		buffer_append(&copies[i], columns[i].rest);
		areas[i] = (struct area){ copies[i].data, copies[i].length };
	}
	edits_apply_all(edits, areas, count);
	arena_free(&arena);
	buffer_clear(block);
	columns_pack(copies, count, block);
}

bool fuzz_span_block(struct slice input)
{
	struct span_batch sound = { 0 }, decoded = { 0 };
	struct buffer block = { 0 };
	sample_oddities(&sound);
	sample_traces(&sound, 1, 2, 2);
	span_block_encode(sound.spans.items, sound.spans.count, &block);
	edit_block(&block, input);

	struct error err;
	int rc = span_block_decode(buffer_slice(&block), &decoded, &err);
	assert(!rc || (rc == -EBADMSG && !decoded.spans.count));
	buffer_clear(&block);
	span_block_encode(decoded.spans.items, decoded.spans.count, &block);
	span_batch_free(&sound);
	span_batch_free(&decoded);
	buffer_free(&block);
	return !rc;
}

bool fuzz_request_block(struct slice input)
{
	const struct request_row sound[ROW_COUNT] = { sample_row(1), sample_row(2), sample_row(3) };
	struct buffer block = { 0 };
	request_block_encode(sound, ROW_COUNT, &block);
	edit_block(&block, input);

	struct request_rows decoded = { 0 };
	struct error err;
	int rc = request_block_decode(buffer_slice(&block), &decoded, &err);
	assert(!rc || (rc == -EBADMSG && !decoded.rows.count));
	vec_for_each(row, &decoded.rows)
		assert(row->group && row->service && row->operation);
	vec_free(&decoded.rows);
	buffer_free(&block);
	return !rc;
}
