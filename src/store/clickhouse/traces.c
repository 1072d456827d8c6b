#include "store/clickhouse/traces.h"

#define BLOCKS_PER_CALL 200
/* No read has room for more traces than this. */
#define MAX_RANGE_TRACES (STORE_MAX_READ_BYTES / sizeof(struct span))

struct candidate {
	struct trace_id id;
	int64_t last_start_ns;
	uint64_t span_count;
};

static bool holds(const struct map *ids, struct trace_id id)
{
	return map_get(ids, id.high, id.low) != MAP_MISSING;
}

static int compare_stamps(const void *left, const void *right)
{
	return COMPARE(*(const int64_t *)left, *(const int64_t *)right);
}

int clickhouse_find_stamps(struct shard *shard, const trace_ids *ids, const char *condition,
                           stamp_list *out, struct error *err)
{
	struct buffer among = { 0 };
	struct buffer reply = { 0 };
	struct map known = { 0 };
	int rc = 0;
	for (size_t done = 0; done < ids->count && !rc; done += SQL_MAX_LIST) {
		buffer_clear(&among);
		sql_append_trace_in(&among, ids->items + done,
		                    MIN(ids->count - done, SQL_MAX_LIST));
		rc = shard_select(shard, &reply, err,
		                  "SELECT DISTINCT arrived_ns FROM traces WHERE %s AND %s",
		                  condition, among.data);
		for (struct slice rows = buffer_slice(&reply); rows.length;) {
			int64_t stamp_ns = binary_take_signed(&rows);
			if (map_get_or_add(&known, stamp_ns, 0, out->count) == out->count)
				vec_push(out, stamp_ns);
		}
	}
	vec_sort(out, compare_stamps);
	map_free(&known);
	buffer_free(&among);
	buffer_free(&reply);
	return rc;
}

static int offer_block(struct clickhouse *self, struct slice block, const struct map *wanted,
                       struct collector *collector, struct error *err)
{
	struct span_batch batch = { 0 };
	int rc = clickhouse_decode(self, block, &batch, err);
	collector->cut->damaged_blocks += !rc && !batch.spans.count;
	vec_for_each(span, &batch.spans) {
		if (holds(wanted, span->trace))
			collector_offer(collector, span);
	}
	span_batch_free(&batch);
	return rc;
}

int clickhouse_collect(struct clickhouse *self, struct shard *shard, const trace_ids *ids,
                       const char *condition, struct collector *collector, struct error *err)
{
	struct map wanted = { 0 };
	vec_for_each(id, ids)
		map_set(&wanted, id->high, id->low, 0);
	stamp_list stamps = { 0 };
	struct buffer reply = { 0 };
	int rc = clickhouse_find_stamps(shard, ids, condition, &stamps, err);
	for (size_t done = 0; done < stamps.count && !rc; done += BLOCKS_PER_CALL) {
		size_t count = MIN(stamps.count - done, BLOCKS_PER_CALL);
		rc = clickhouse_select_blocks(shard, stamps.items + done, count, &reply, err);
		for (struct slice rows = buffer_slice(&reply); rows.length && !rc;)
			rc = offer_block(self, binary_take_string(&rows), &wanted, collector, err);
	}
	buffer_free(&reply);
	vec_free(&stamps);
	map_free(&wanted);
	return rc;
}

int clickhouse_get_traces(struct store *store, const struct trace_id *ids, size_t count,
                          struct store_caps caps, struct span_batch *out, struct store_cut *cut,
                          struct error *err)
{
	struct clickhouse *self = clickhouse_of(store);
	struct collector collector = { .caps = caps, .out = out, .cut = cut };
	int rc = 0;
	for (size_t shard = 0; shard < self->shard_count && !rc; shard++) {
		trace_ids own = { 0 };
		for (size_t i = 0; i < count; i++) {
			if (clickhouse_shard_of(self, ids[i]) == shard)
				vec_push(&own, ids[i]);
		}
		rc = clickhouse_collect(self, &self->shards[shard], &own, "1", &collector, err);
		vec_free(&own);
	}
	collector_free(&collector);
	return rc;
}

static int select_candidates(struct clickhouse *self, struct time_range range, size_t limit,
                             struct buffer *out, struct error *err)
{
	struct buffer overlaps = { 0 };
	buffer_printf(&overlaps, "1");
	sql_append_bound(&overlaps, "last_start_ns >=", range.since_ns);
	sql_append_bound(&overlaps, "first_start_ns <", range.until_ns);
	struct buffer sql = { 0 };
	buffer_printf(&sql,
	              "SELECT trace_high, trace_low, max(last_start_ns) AS latest, sum(span_count) "
	              "FROM traces WHERE %s "
	              "AND arrived_ns >= (SELECT min(arrived_ns) FROM blocks WHERE %s) "
	              "GROUP BY trace_high, trace_low "
	              "ORDER BY latest DESC, trace_high DESC, trace_low DESC LIMIT %zu",
	              overlaps.data, overlaps.data, limit);
	int rc = clickhouse_select_all(self, sql.data, out, err);
	buffer_free(&overlaps);
	buffer_free(&sql);
	return rc;
}

static int compare_latest_first(const void *left, const void *right)
{
	const struct candidate *a = left;
	const struct candidate *b = right;
	return COMPARE(b->last_start_ns, a->last_start_ns) ?: COMPARE(b->id.high, a->id.high) ?:
	       COMPARE(b->id.low, a->id.low);
}

/* The latest that fit. Returns whether that is all of them. */
static bool choose(struct slice rows, struct store_caps caps, trace_ids *out)
{
	VEC(struct candidate) candidates = { 0 };
	while (rows.length) {
		struct candidate candidate = { .id = binary_take_trace(&rows) };
		candidate.last_start_ns = binary_take_signed(&rows);
		candidate.span_count = binary_take_unsigned(&rows);
		vec_push(&candidates, candidate);
	}
	vec_sort(&candidates, compare_latest_first);
	size_t span_count = 0;
	vec_for_each(candidate, &candidates) {
		span_count += MIN(candidate->span_count, caps.spans_per_trace);
		if (span_count > MIN(caps.spans, MAX_RANGE_TRACES) && out->count)
			break;
		vec_push(out, candidate->id);
	}
	bool is_all = out->count == candidates.count;
	vec_free(&candidates);
	return is_all;
}

/* The table has only first and last starts, and a range may lie between two spans. */
static void drop_traces_outside(struct span_batch *batch, size_t first, struct time_range range,
                                const struct store_cut *cut)
{
	struct span *spans = batch->spans.items;
	struct map inside = { 0 };
	vec_for_each(id, &cut->traces)
		map_set(&inside, id->high, id->low, 0);
	for (size_t i = first; i < batch->spans.count; i++) {
		if (time_range_holds(range, spans[i].start_ns))
			map_set(&inside, spans[i].trace.high, spans[i].trace.low, 0);
	}
	size_t kept = first;
	for (size_t i = first; i < batch->spans.count; i++) {
		if (holds(&inside, spans[i].trace))
			spans[kept++] = spans[i];
	}
	batch->spans.count = kept;
	map_free(&inside);
}

int clickhouse_read_range(struct store *store, struct time_range range, struct store_caps caps,
                          struct span_batch *out, struct store_cut *cut, struct error *err)
{
	struct buffer reply = { 0 };
	trace_ids ids = { 0 };
	size_t first = out->spans.count;
	size_t limit = MIN(caps.spans, MAX_RANGE_TRACES) + 1;
	int rc = select_candidates(clickhouse_of(store), range, limit, &reply, err);
	if (!rc) {
		cut->is_full |= !choose(buffer_slice(&reply), caps, &ids);
		rc = clickhouse_get_traces(store, ids.items, ids.count, caps, out, cut, err);
		drop_traces_outside(out, first, range, cut);
	}
	buffer_free(&reply);
	vec_free(&ids);
	return rc;
}
