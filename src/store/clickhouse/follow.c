#include "store/clickhouse/follow.h"

#include <stdio.h>

#include "base/clock.h"
#include "base/map.h"
#include "store/clickhouse/trails.h"

/* The writer's clock and ours may be off in opposite ways, and are checked only to the second. */
#define SETTLE_NS (SHARD_INSERT_NS + 2 * (SHARD_MAX_SKEW_NS + NS_PER_S))
#define MAX_BLOCKS_PER_STEP 1000

struct listed_block {
	struct block_key key;
	uint64_t span_count;
	size_t shard;
};

/* One round of listing and fetching. */
struct step {
	struct clickhouse *self;
	struct store_share share;
	int64_t floor_ns;
	block_keys *trail;
	VEC(struct listed_block) fresh;
	int64_t next_floor_ns;
};

static size_t greatest_common_divisor(size_t a, size_t b)
{
	while (b) {
		size_t rest = a % b;
		a = b;
		b = rest;
	}
	return a;
}

static struct block_key take_key(struct slice *rows)
{
	struct block_key key;
	key.arrived_ns = binary_take_signed(rows);
	key.writer = binary_take_unsigned(rows);
	return key;
}

/* Lanes and shares are both remainders of one hash, so most lanes hold nothing of a share. */
static int list_shard(struct step *step, size_t shard, const struct map *had, struct error *err)
{
	struct clickhouse *self = step->self;
	size_t shard_period = greatest_common_divisor(step->share.count, self->shard_count);
	size_t period = greatest_common_divisor(step->share.count, clickhouse_lane_count(self));
	if (shard % shard_period != step->share.index % shard_period)
		return 0;

	struct buffer reply = { 0 };
	size_t limit = step->trail->count + MAX_BLOCKS_PER_STEP;
	int rc = shard_select(&self->shards[shard], &reply, err,
	                      "SELECT arrived_ns, writer, span_count FROM blocks "
	                      "WHERE arrived_ns >= %" PRId64 " AND is_cited = 0 "
	                      "AND lane %% %zu = %zu ORDER BY arrived_ns LIMIT %zu",
	                      step->floor_ns, period, step->share.index % period, limit);
	for (struct slice rows = buffer_slice(&reply); rows.length;) {
		struct listed_block block = { .key = take_key(&rows), .shard = shard };
		block.span_count = binary_take_unsigned(&rows);
		if (map_get(had, block.key.arrived_ns, block.key.writer) == MAP_MISSING)
			vec_push(&step->fresh, block);
		if (--limit == 0)
			step->next_floor_ns = MIN(step->next_floor_ns, block.key.arrived_ns);
	}
	buffer_free(&reply);
	return rc;
}

static int list_fresh(struct step *step, struct error *err)
{
	struct map had = { 0 };
	vec_for_each(key, step->trail)
		map_set(&had, key->arrived_ns, key->writer, 0);
	int rc = 0;
	for (size_t i = 0; i < step->self->shard_count && !rc; i++)
		rc = list_shard(step, i, &had, err);
	map_free(&had);
	return rc;
}

static int compare_arrivals(const void *left, const void *right)
{
	const struct listed_block *a = left;
	const struct listed_block *b = right;
	return COMPARE(a->key.arrived_ns, b->key.arrived_ns);
}

static void keep_oldest(struct step *step, size_t max_spans)
{
	vec_sort(&step->fresh, compare_arrivals);
	size_t kept = 0;
	size_t span_count = 0;
	vec_for_each(block, &step->fresh) {
		if (span_count >= max_spans || kept == MAX_BLOCKS_PER_STEP) {
			step->next_floor_ns = MIN(step->next_floor_ns, block->key.arrived_ns);
			break;
		}
		span_count += block->span_count;
		kept++;
	}
	step->fresh.count = kept;
}

static int decode_share(const struct step *step, struct slice block, struct span_batch *out,
                        struct error *err)
{
	size_t kept = out->spans.count;
	int rc = clickhouse_decode(step->self, block, out, err);
	for (size_t i = kept; i < out->spans.count; i++) {
		if (store_share_holds(step->share, out->spans.items[i].trace))
			out->spans.items[kept++] = out->spans.items[i];
	}
	out->spans.count = kept;
	return rc;
}

static int fetch_shard(const struct step *step, size_t shard, struct span_batch *out,
                       struct error *err)
{
	stamp_list stamps = { 0 };
	vec_for_each(block, &step->fresh) {
		if (block->shard == shard)
			vec_push(&stamps, block->key.arrived_ns);
	}
	struct buffer reply = { 0 };
	int rc = stamps.count ? clickhouse_select_blocks(&step->self->shards[shard], stamps.items,
	                                                 stamps.count, &reply, err)
	                      : 0;
	for (struct slice rows = buffer_slice(&reply); rows.length && !rc;)
		rc = decode_share(step, binary_take_string(&rows), out, err);
	buffer_free(&reply);
	vec_free(&stamps);
	return rc;
}

static void extend_trail(struct step *step)
{
	vec_for_each(block, &step->fresh)
		vec_push(step->trail, block->key);
	size_t kept = 0;
	vec_for_each(key, step->trail) {
		if (key->arrived_ns >= step->next_floor_ns)
			step->trail->items[kept++] = *key;
	}
	step->trail->count = kept;
}

/* Returns how many blocks it read. After an error, the floor and the trail are as they were. */
static int take_step(struct step *step, size_t max_spans, struct span_batch *out, struct error *err)
{
	step->fresh.count = 0;
	step->next_floor_ns = MAX(step->floor_ns, unix_ns() - SETTLE_NS);
	int rc = list_fresh(step, err);
	keep_oldest(step, max_spans);
	for (size_t i = 0; i < step->self->shard_count && !rc; i++)
		rc = fetch_shard(step, i, out, err);
	if (rc)
		return rc;
	if (step->fresh.count || step->trail->count) {
		extend_trail(step);
		step->floor_ns = step->next_floor_ns;
	}
	return (int)step->fresh.count;
}

static bool parse_cursor(const struct store_cursor *cursor, int64_t *floor_ns, int64_t *token)
{
	struct slice rest = { cursor->text, strnlen(cursor->text, sizeof(cursor->text)) };
	if (!rest.length)
		return true;
	return slice_is(slice_cut(&rest, ' '), "clickhouse") &&
	       slice_to_int(slice_cut(&rest, ' '), floor_ns) && slice_to_int(rest, token);
}

int clickhouse_follow(struct store *store, struct store_cursor *cursor, struct store_share share,
                      size_t max_spans, struct span_batch *out, struct error *err)
{
	struct clickhouse *self = clickhouse_of(store);
	block_keys trail = { 0 };
	struct step step = { .self = self, .share = share, .trail = &trail };
	int64_t token = 0;
	if (!parse_cursor(cursor, &step.floor_ns, &token))
		return error_set(err, -EINVAL, "the cursor is not one of this store");

	trail = trails_take(self->trails, token);
	size_t count_before = out->spans.count;
	int rc = 1;
	while (rc > 0 && out->spans.count == count_before) {
		rc = take_step(&step, max_spans, out, err);
		/* A copy of the earlier cursor must not find the longer trail. */
		if (rc > 0)
			token = clickhouse_take_stamps(self, 1);
	}
	trails_leave(self->trails, token, trail);
	vec_free(&step.fresh);
	snprintf(cursor->text, sizeof(cursor->text), "clickhouse %" PRId64 " %" PRId64,
	         step.floor_ns, token);
	if (rc < 0)
		out->spans.count = count_before;
	return MIN(rc, 0);
}
