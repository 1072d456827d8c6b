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

void clickhouse_append_filter(struct buffer *sql, const struct request_filter *filter)
{
	buffer_printf(sql, " FROM requests WHERE 1");
	sql_append_bound(sql, "start_ns >=", filter->range.since_ns);
	sql_append_bound(sql, "start_ns <", filter->range.until_ns);
	append_name(sql, "group_name", filter->group);
	append_name(sql, "service", filter->service);
	append_name(sql, "operation", filter->operation);
	sql_append_bound(sql, "duration_ns >=", filter->min_duration_ns);
	sql_append_bound(sql, "duration_ns <=", filter->max_duration_ns);
	if (filter->outcome != OUTCOME_ANY)
		buffer_printf(sql, " AND has_failed = %d", filter->outcome == OUTCOME_FAILED);
}
