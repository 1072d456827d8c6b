#include "store/clickhouse/requests.h"

/* A row's stamp is its version. The copy that a citation keeps takes the stamp in between. */
#define STAMPS_PER_ROW 2

struct writing {
	struct clickhouse *self;
	const struct request_row *rows;
	size_t count;
};

static void put_row(struct buffer *out, const struct request_row *row, int64_t stamp_ns)
{
	binary_put_number(out, stamp_ns);
	binary_put_number(out, false);
	binary_put_trace(out, row->trace);
	binary_put_string(out, symbol_slice(row->group));
	binary_put_string(out, symbol_slice(row->service));
	binary_put_string(out, symbol_slice(row->operation));
	binary_put_number(out, row->start_ns);
	binary_put_number(out, row->duration_ns);
	binary_put_real(out, row->weight);
	binary_put_number(out, row->span_count);
	binary_put_number(out, row->has_failed);
}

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

static int write_shard(void *context, size_t shard, struct error *err)
{
	const struct writing *writing = context;
	struct clickhouse *self = writing->self;
	struct buffer rows = { 0 };
	int64_t first_ns = clickhouse_take_stamps(self, writing->count * STAMPS_PER_ROW);
	for (size_t i = 0; i < writing->count; i++) {
		if (clickhouse_shard_of(self, writing->rows[i].trace) == shard)
			put_row(&rows, &writing->rows[i], first_ns + (int64_t)i * STAMPS_PER_ROW);
	}
	int rc = shard_insert(&self->shards[shard], "requests", &rows, first_ns, err);
	buffer_free(&rows);
	return rc;
}

int clickhouse_put_requests(struct store *store, const struct request_row *rows, size_t count,
                            struct error *err)
{
	struct writing writing = { clickhouse_of(store), rows, count };
	return clickhouse_on_shards(writing.self, write_shard, &writing, err);
}

static void append_name(struct buffer *sql, const char *column, const char *name)
{
	if (!name)
		return;
	buffer_printf(sql, " AND %s = ", column);
	sql_append_string(sql, slice_of(name));
}

/* ClickHouse replaces rows only when it merges, and only those with the same start. What replaces
 * a row arrived later, so only the arrivals since the range's first have to be compared. */
void clickhouse_append_requests(struct buffer *sql, const struct request_filter *filter)
{
	struct buffer range = { 0 };
	buffer_printf(&range, "1");
	sql_append_bound(&range, "start_ns >=", filter->range.since_ns);
	sql_append_bound(&range, "start_ns <", filter->range.until_ns);

	buffer_printf(sql, " FROM requests WHERE %s", range.data);
	append_name(sql, "group_name", filter->group);
	append_name(sql, "service", filter->service);
	append_name(sql, "operation", filter->operation);
	sql_append_bound(sql, "duration_ns >=", filter->min_duration_ns);
	sql_append_bound(sql, "duration_ns <=", filter->max_duration_ns);
	if (filter->outcome != OUTCOME_ANY)
		buffer_printf(sql, " AND has_failed = %d", filter->outcome == OUTCOME_FAILED);
	buffer_printf(sql,
	              " AND (trace_high, trace_low, arrived_ns) IN ("
	              "SELECT trace_high, trace_low, max(arrived_ns) FROM requests "
	              "WHERE arrived_ns >= (SELECT min(arrived_ns) FROM requests WHERE %s) "
	              "GROUP BY trace_high, trace_low)",
	              range.data);
	buffer_free(&range);
}

static int compare_ids_downwards(struct trace_id a, struct trace_id b)
{
	return a.high != b.high ? COMPARE(b.high, a.high) : COMPARE(b.low, a.low);
}

static int compare_newest(const void *left, const void *right)
{
	const struct request_row *a = left;
	const struct request_row *b = right;
	return COMPARE(b->start_ns, a->start_ns) ?: compare_ids_downwards(a->trace, b->trace);
}

static int compare_slowest(const void *left, const void *right)
{
	const struct request_row *a = left;
	const struct request_row *b = right;
	return COMPARE(b->duration_ns, a->duration_ns) ?: compare_ids_downwards(a->trace, b->trace);
}

int clickhouse_find_requests(struct store *store, const struct request_search *search,
                             struct request_rows *out, struct error *err)
{
	bool wants_newest = search->order == ORDER_NEWEST;
	size_t end = search->offset + search->limit;
	struct buffer sql = { 0 };
	struct buffer reply = { 0 };
	buffer_printf(&sql, "SELECT " REQUEST_COLUMNS);
	clickhouse_append_requests(&sql, &search->filter);
	buffer_printf(&sql, " ORDER BY %s DESC, trace_high DESC, trace_low DESC LIMIT %zu",
	              wants_newest ? "start_ns" : "duration_ns", end + 1);
	int rc = clickhouse_select_all(clickhouse_of(store), sql.data, &reply, err);

	VEC(struct request_row) found = { 0 };
	for (struct slice rows = buffer_slice(&reply); rows.length;)
		vec_push(&found, take_row(&rows));
	vec_sort(&found, wants_newest ? compare_newest : compare_slowest);
	for (size_t i = search->offset; i < MIN(end, found.count); i++)
		vec_push(&out->rows, found.items[i]);
	out->has_more = found.count > end;
	vec_free(&found);
	buffer_free(&sql);
	buffer_free(&reply);
	return rc;
}
