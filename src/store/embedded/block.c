#include "store/embedded/shelf.h"

#include <stdio.h>

#include "store/codec/columns.h"
#include "store/codec/request_block.h"
#include "store/codec/span_block.h"
#include "store/embedded/digest.h"

struct block_facts block_facts_of(const struct statement *row)
{
	return (struct block_facts){
		.id = sql_integer(row, 0),
		.count = sql_integer(row, 1),
		.unpacked_bytes = sql_integer(row, 2),
		.first_arrival_ns = sql_integer(row, 3),
		.last_arrival_ns = sql_integer(row, 4),
		.first_start_ns = sql_integer(row, 5),
		.last_start_ns = sql_integer(row, 6),
		.max_duration_ns = sql_integer(row, 7),
	};
}

struct overlap block_overlap(struct time_range range)
{
	struct overlap overlap;
	int64_t first_ns = range.since_ns ? range.since_ns : INT64_MIN;
	int64_t last_ns = range.until_ns ? range.until_ns : INT64_MAX;
	snprintf(overlap.sql, sizeof(overlap.sql),
	         "last_start_ns >= %" PRId64 " AND first_start_ns <= %" PRId64, first_ns, last_ns);
	return overlap;
}

static void note_start(struct block_facts *facts, int64_t start_ns)
{
	facts->first_start_ns = facts->count ? MIN(facts->first_start_ns, start_ns) : start_ns;
	facts->last_start_ns = facts->count ? MAX(facts->last_start_ns, start_ns) : start_ns;
	facts->count++;
}

struct block block_of_spans(const struct span *spans, size_t count)
{
	struct block block = { 0 };
	struct hash_list hashes = { 0 };
	for (size_t i = 0; i < count; i++) {
		note_start(&block.facts, spans[i].start_ns);
		if (!i || !trace_id_equals(spans[i].trace, spans[i - 1].trace))
			hash_list_add(&hashes, spans[i].trace);
	}
	block.hashes = hash_list_finish(&hashes);
	span_block_encode(spans, count, &block.data);
	block.facts.unpacked_bytes = (int64_t)columns_unpacked_bytes(buffer_slice(&block.data));
	return block;
}

struct block block_of_requests(const struct request_row *rows, size_t count)
{
	struct block block = { 0 };
	struct hash_list hashes = { 0 };
	for (size_t i = 0; i < count; i++) {
		note_start(&block.facts, rows[i].start_ns);
		block.facts.max_duration_ns = MAX(block.facts.max_duration_ns, rows[i].duration_ns);
		hash_list_add(&hashes, rows[i].trace);
	}
	block.hashes = hash_list_finish(&hashes);
	digest_encode(rows, count, &block.digest);
	request_block_encode(rows, count, &block.data);
	block.facts.unpacked_bytes = (int64_t)columns_unpacked_bytes(buffer_slice(&block.data));
	return block;
}

struct block block_of_contents(enum shelf shelf, const struct contents *contents)
{
	if (shelf == SHELF_SPANS)
		return block_of_spans(contents->batch.spans.items, contents->batch.spans.count);
	return block_of_requests(contents->requests.rows.items, contents->requests.rows.count);
}

void block_free(struct block *block)
{
	buffer_free(&block->hashes);
	buffer_free(&block->digest);
	buffer_free(&block->data);
}

void contents_free(struct contents *contents)
{
	span_batch_free(&contents->batch);
	vec_free(&contents->requests.rows);
}
