/* Takes each shard's first matches, and then asks which of those have been replaced. That is much
 * less work than leaving out all replaced rows beforehand. */
#include "base/clock.h"
#include "base/map.h"
#include "store/clickhouse/requests.h"

#define SPARE_ROWS 16
#define FIRST_REACH_NS (10 * NS_PER_S)
#define LAST_REACH_NS (30 * 86400 * NS_PER_S)
#define REACH_GROWTH 16

struct version {
	int64_t arrived_ns;
	struct request_row row;
};

typedef VEC(struct version) version_list;

struct searching {
	struct clickhouse *self;
	struct request_filter filter;
	enum request_order order;
	size_t wanted;
	version_list *found; /* by each shard */
};

static struct request_row take_row(struct slice *rows)
{
	struct request_row row;
	row.trace = binary_take_trace(rows);
	row.group = binary_take_symbol(rows);
	row.service = binary_take_symbol(rows);
	row.operation = binary_take_symbol(rows);
	row.start_ns = binary_take_signed(rows);
	row.duration_ns = binary_take_signed(rows);
	row.weight = binary_take_real(rows);
	row.span_count = binary_take_unsigned(rows);
	row.has_failed = binary_take_unsigned(rows);
	return row;
}

static int select_first(const struct searching *searching, struct shard *shard, size_t limit,
                        version_list *out, struct error *err)
{
	struct buffer source = { 0 };
	struct buffer reply = { 0 };
	clickhouse_append_filter(&source, &searching->filter);
	int rc = shard_select(shard, &reply, err,
	                      "SELECT arrived_ns, " REQUEST_COLUMNS "%s "
	                      "ORDER BY %s DESC, trace_high DESC, trace_low DESC LIMIT %zu",
	                      source.data,
	                      searching->order == ORDER_NEWEST ? "start_ns" : "duration_ns", limit);
	out->count = 0;
	for (struct slice rows = buffer_slice(&reply); rows.length;) {
		struct version version = { .arrived_ns = binary_take_signed(&rows) };
		version.row = take_row(&rows);
		vec_push(out, version);
	}
	buffer_free(&source);
	buffer_free(&reply);
	return rc;
}

/* Adds the latest stamp of each of these traces to `latest`, with a hash of its id. */
static int note_latest(struct shard *shard, const struct version *versions, size_t count,
                       struct map *latest, struct error *err)
{
	struct buffer halves = { 0 };
	struct buffer reply = { 0 };
	int64_t first_ns = INT64_MAX;
	for (size_t i = 0; i < count; i++) {
		buffer_printf(&halves, "%s%" PRIu64, i ? "," : "", versions[i].row.trace.low);
		first_ns = MIN(first_ns, versions[i].arrived_ns);
	}
	int rc = shard_select(shard, &reply, err,
	                      "SELECT trace_high, trace_low, max(arrived_ns) FROM requests "
	                      "WHERE arrived_ns >= %" PRId64 " AND trace_low IN (%s) "
	                      "GROUP BY trace_high, trace_low",
	                      first_ns, halves.data);
	for (struct slice rows = buffer_slice(&reply); rows.length;) {
		struct trace_id id = binary_take_trace(&rows);
		map_set(latest, hash_pair(id.high, id.low), binary_take_signed(&rows), 0);
	}
	buffer_free(&halves);
	buffer_free(&reply);
	return rc;
}

static int drop_replaced(struct shard *shard, version_list *versions, struct error *err)
{
	struct map latest = { 0 };
	int rc = 0;
	for (size_t done = 0; done < versions->count && !rc; done += SQL_MAX_LIST)
		rc = note_latest(shard, versions->items + done,
		                 MIN(versions->count - done, SQL_MAX_LIST), &latest, err);
	size_t kept = 0;
	vec_for_each(version, versions) {
		struct trace_id id = version->row.trace;
		if (map_get(&latest, hash_pair(id.high, id.low), version->arrived_ns) !=
		    MAP_MISSING)
			versions->items[kept++] = *version;
	}
	versions->count = kept;
	map_free(&latest);
	return rc;
}

static int search_shard(void *context, size_t index, struct error *err)
{
	const struct searching *searching = context;
	struct shard *shard = &searching->self->shards[index];
	version_list *found = &searching->found[index];
	for (size_t limit = searching->wanted + SPARE_ROWS;; limit *= 4) {
		int rc = select_first(searching, shard, limit, found, err);
		bool is_all = found->count < limit;
		if (!rc)
			rc = drop_replaced(shard, found, err);
		if (rc || is_all || found->count >= searching->wanted)
			return rc;
	}
}

static int search_shards(struct searching *searching, struct request_rows *out, struct error *err)
{
	size_t shard_count = searching->self->shard_count;
	searching->found = NEW(version_list, shard_count);
	int rc = clickhouse_on_shards(searching->self, search_shard, searching, err);
	out->rows.count = 0;
	for (size_t i = 0; i < shard_count; i++) {
		vec_for_each(version, &searching->found[i])
			vec_push(&out->rows, version->row);
		vec_free(&searching->found[i]);
	}
	free(searching->found);
	return rc;
}

/* Old versions of ClickHouse read a whole range to find its newest, so its end is tried first. */
static int search_widening(struct searching *searching, struct request_rows *out, struct error *err)
{
	struct time_range range = searching->filter.range;
	int64_t end_ns = MAX(range.until_ns ?: unix_ns(), 0);
	for (int64_t reach_ns = FIRST_REACH_NS;
	     reach_ns <= LAST_REACH_NS && end_ns - reach_ns > MAX(range.since_ns, 0);
	     reach_ns *= REACH_GROWTH) {
		searching->filter.range.since_ns = end_ns - reach_ns;
		int rc = search_shards(searching, out, err);
		if (rc || out->rows.count >= searching->wanted)
			return rc;
	}
	searching->filter.range = range;
	return search_shards(searching, out, err);
}

int clickhouse_find_requests(struct store *store, const struct request_search *search,
                             struct request_rows *out, struct error *err)
{
	bool wants_newest = search->order == ORDER_NEWEST;
	size_t end = search->offset + search->limit;
	struct searching searching = { clickhouse_of(store), search->filter, search->order,
		                       .wanted = end + 1 };
	struct request_rows found = { 0 };
	int rc = wants_newest ? search_widening(&searching, &found, err)
	                      : search_shards(&searching, &found, err);
	request_rows_sort(found.rows.items, found.rows.count, search->order);
	for (size_t i = search->offset; i < MIN(end, found.rows.count) && !rc; i++)
		vec_push(&out->rows, found.rows.items[i]);
	out->has_more = found.rows.count > end;
	vec_free(&found.rows);
	return rc;
}
