#include "store/clickhouse/blocks.h"

#include "base/map.h"
#include "store/codec/span_block.h"

#define BLOCK_MAX_SPANS 2048
#define BLOCK_MAX_BYTES ((size_t)4 << 20) /* unless it is one span; many go into one reply */

struct extent {
	uint64_t span_count;
	int64_t first_start_ns, last_start_ns;
};

struct trace_part {
	struct trace_id id;
	struct extent extent;
};

struct unsent_block {
	size_t lane;
	struct extent extent;
	struct buffer bytes;
	VEC(struct trace_part) traces;
};

static void extend(struct extent *extent, int64_t start_ns)
{
	if (!extent->span_count++)
		extent->first_start_ns = extent->last_start_ns = start_ns;
	extent->first_start_ns = MIN(extent->first_start_ns, start_ns);
	extent->last_start_ns = MAX(extent->last_start_ns, start_ns);
}

static struct unsent_block make_block(size_t lane, const struct span *spans, size_t count)
{
	struct unsent_block block = { .lane = lane };
	struct map places = { 0 };
	vec_reserve(&block.traces, 1);
	for (const struct span *span = spans; span < spans + count; span++) {
		struct trace_id id = span->trace;
		uint32_t place = map_get_or_add(&places, id.high, id.low, block.traces.count);
		if (place == block.traces.count)
			vec_push(&block.traces, (struct trace_part){ .id = id });
		extend(&block.traces.items[place].extent, span->start_ns);
		extend(&block.extent, span->start_ns);
	}
	map_free(&places);
	span_block_encode(spans, count, &block.bytes);
	return block;
}

static void block_free(struct unsent_block *block)
{
	buffer_free(&block->bytes);
	vec_free(&block->traces);
}

void block_rows_add(struct block_rows *rows, size_t lane, const struct span *spans, size_t count)
{
	size_t step = BLOCK_MAX_SPANS;
	for (size_t done = 0; done < count;) {
		step = MIN(step, count - done);
		struct unsent_block block = make_block(lane, spans + done, step);
		if (block.bytes.length > BLOCK_MAX_BYTES && step > 1) {
			block_free(&block);
			step /= 2;
			continue;
		}
		vec_push(&rows->blocks, block);
		done += step;
		step = MIN(2 * step, BLOCK_MAX_SPANS);
	}
}

/* The columns that both tables begin with. */
static void put_head(struct buffer *out, int64_t stamp_ns, bool is_cited, struct extent extent)
{
	binary_put_number(out, stamp_ns);
	binary_put_number(out, is_cited);
	binary_put_number(out, extent.span_count);
	binary_put_number(out, extent.first_start_ns);
	binary_put_number(out, extent.last_start_ns);
}

int block_rows_send(struct block_rows *rows, struct clickhouse *self, struct shard *shard,
                    struct error *err)
{
	struct buffer blocks = { 0 };
	struct buffer traces = { 0 };
	int64_t first_ns = clickhouse_take_stamps(self, rows->blocks.count);
	int64_t stamp_ns = first_ns;
	vec_for_each(block, &rows->blocks) {
		put_head(&blocks, stamp_ns, rows->is_cited, block->extent);
		binary_put_number(&blocks, self->writer);
		binary_put_number(&blocks, block->lane);
		binary_put_number(&blocks, block->bytes.length);
		binary_put_string(&blocks, buffer_slice(&block->bytes));
		vec_for_each(trace, &block->traces) {
			put_head(&traces, stamp_ns, rows->is_cited, trace->extent);
			binary_put_trace(&traces, trace->id);
		}
		block_free(block);
		stamp_ns++;
	}
	vec_free(&rows->blocks);

	/* In this order, whoever follows a block can look its traces up. */
	int rc = shard_insert(shard, "traces", &traces, first_ns, err);
	if (!rc)
		rc = shard_insert(shard, "blocks", &blocks, first_ns, err);
	buffer_free(&blocks);
	buffer_free(&traces);
	return rc;
}
