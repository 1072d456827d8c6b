#include "store/clickhouse/citations.h"

#include "store/clickhouse/blocks.h"
#include "store/clickhouse/requests.h"
#include "store/clickhouse/traces.h"

#define RESCUED_AT_ONCE 200
#define IS_CITED "(trace_low, trace_high) IN (SELECT trace_low, trace_high FROM citations)"

int clickhouse_cite(struct store *store, const struct trace_id *ids, size_t count,
                    struct error *err)
{
	struct clickhouse *self = clickhouse_of(store);
	struct buffer rows = { 0 };
	int rc = 0;
	for (size_t shard = 0; shard < self->shard_count && !rc; shard++) {
		int64_t now_ns = clickhouse_take_stamps(self, 1);
		buffer_clear(&rows);
		for (size_t i = 0; i < count; i++) {
			if (clickhouse_shard_of(self, ids[i]) != shard)
				continue;
			binary_put_trace(&rows, ids[i]);
			binary_put_number(&rows, now_ns);
		}
		rc = shard_insert(&self->shards[shard], "citations", &rows, now_ns, err);
	}
	buffer_free(&rows);
	return rc;
}

static void take_ids(struct slice *rows, size_t max_count, trace_ids *out)
{
	while (rows->length && out->count < max_count)
		vec_push(out, binary_take_trace(rows));
}

/* Each trace gets blocks of its own, so that it can be deleted alone. */
static void add_by_trace(struct block_rows *rows, const struct clickhouse *self,
                         const trace_ids *ids, const struct span_batch *batch)
{
	VEC(struct span) own = { 0 };
	vec_for_each(id, ids) {
		own.count = 0;
		vec_for_each(span, &batch->spans) {
			if (trace_id_equals(span->trace, *id))
				vec_push(&own, *span);
		}
		block_rows_add(rows, clickhouse_lane_of(self, *id), own.items, own.count);
	}
	vec_free(&own);
}

static int rescue_spans(struct clickhouse *self, struct shard *shard, const trace_ids *ids,
                        const char *is_doomed, struct error *err)
{
	struct span_batch batch = { 0 };
	struct store_cut cut = { 0 };
	struct collector collector = { .caps = { SIZE_MAX, SIZE_MAX }, .out = &batch, .cut = &cut };
	int rc = clickhouse_collect(self, shard, ids, is_doomed, &collector, err);
	if (!rc) {
		struct block_rows rows = { .is_cited = true };
		add_by_trace(&rows, self, ids, &batch);
		rc = block_rows_send(&rows, self, shard, err);
	}
	collector_free(&collector);
	vec_free(&cut.traces);
	span_batch_free(&batch);
	return rc;
}

int citations_rescue(struct clickhouse *self, struct shard *shard, int64_t before_ns,
                     struct error *err)
{
	struct buffer is_doomed = { 0 };
	struct buffer reply = { 0 };
	trace_ids ids = { 0 };
	buffer_printf(&is_doomed, "is_cited = 0 AND arrived_ns < %" PRId64, before_ns);
	int rc = shard_select(shard, &reply, err,
	                      "SELECT DISTINCT trace_high, trace_low FROM traces "
	                      "WHERE %s AND " IS_CITED,
	                      is_doomed.data);
	for (struct slice rows = buffer_slice(&reply); rows.length && !rc; ids.count = 0) {
		take_ids(&rows, RESCUED_AT_ONCE, &ids);
		rc = rescue_spans(self, shard, &ids, is_doomed.data, err);
	}
	if (!rc)
		rc = shard_execute(
			shard, err,
			"INSERT INTO requests SELECT arrived_ns + 1, toInt64(1), " REQUEST_COLUMNS
			" FROM requests WHERE %s AND " IS_CITED,
			is_doomed.data);
	vec_free(&ids);
	buffer_free(&reply);
	buffer_free(&is_doomed);
	return rc;
}

int citations_list_older(struct shard *shard, int64_t before_ns, trace_ids *out, struct error *err)
{
	struct buffer reply = { 0 };
	int rc = shard_select(shard, &reply, err,
	                      "SELECT trace_high, trace_low FROM citations "
	                      "GROUP BY trace_high, trace_low HAVING max(cited_ns) < %" PRId64
	                      " ORDER BY max(cited_ns) LIMIT %d",
	                      before_ns, SQL_MAX_LIST);
	struct slice rows = buffer_slice(&reply);
	take_ids(&rows, SIZE_MAX, out);
	buffer_free(&reply);
	return rc;
}

static int delete_blocks(struct shard *shard, const trace_ids *ids, struct error *err)
{
	stamp_list stamps = { 0 };
	struct buffer condition = { 0 };
	int rc = clickhouse_find_stamps(shard, ids, "is_cited = 1", &stamps, err);
	for (size_t done = 0; done < stamps.count && !rc; done += SQL_MAX_LIST) {
		buffer_clear(&condition);
		sql_append_arrived_in(&condition, stamps.items + done,
		                      MIN(stamps.count - done, SQL_MAX_LIST));
		rc = shard_execute(shard, err,
		                   "ALTER TABLE blocks DELETE WHERE is_cited = 1 AND %s",
		                   condition.data);
	}
	buffer_free(&condition);
	vec_free(&stamps);
	return rc;
}

/* In this order, whatever is left after a failure is still listed. */
int citations_forget(struct shard *shard, const trace_ids *ids, int64_t before_ns,
                     struct error *err)
{
	struct buffer among = { 0 };
	sql_append_trace_in(&among, ids->items, ids->count);
	int rc = delete_blocks(shard, ids, err);
	if (!rc)
		rc = shard_execute(shard, err,
		                   "ALTER TABLE traces DELETE WHERE is_cited = 1 AND %s",
		                   among.data);
	if (!rc)
		rc = shard_execute(shard, err,
		                   "ALTER TABLE requests DELETE WHERE is_cited = 1 AND %s",
		                   among.data);
	if (!rc)
		rc = shard_execute(shard, err,
		                   "ALTER TABLE citations DELETE WHERE cited_ns < %" PRId64
		                   " AND %s",
		                   before_ns, among.data);
	buffer_free(&among);
	return rc;
}
