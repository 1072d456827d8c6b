#include "store/clickhouse/schema.h"

#include "base/clock.h"
#include "store/clickhouse/sql.h"

#define CREATE_ATTEMPTS 5

#define TRACE "trace_high UInt64, trace_low UInt64"
#define ARRIVAL "arrived_ns Int64, is_cited Int64"
#define EXTENT "span_count UInt64, first_start_ns Int64, last_start_ns Int64"
#define HOURLY " PARTITION BY intDiv(arrived_ns, 3600000000000) * (1 - is_cited) "

static const struct table {
	const char *name, *columns, *engine;
	unsigned granularity; /* the rows that are read to get at one */
} tables[] = {
	{ "blocks", ARRIVAL ", " EXTENT ", writer UInt64, lane UInt64, size UInt64, spans String",
	  "MergeTree" HOURLY "ORDER BY arrived_ns", 4 },
	{ "traces", ARRIVAL ", " EXTENT ", " TRACE,
	  "MergeTree" HOURLY "ORDER BY (trace_low, trace_high)", 1024 },
	{ "requests",
	  ARRIVAL
	  ", " TRACE ", group_name String, service String, operation String, "
	  "start_ns Int64, duration_ns Int64, weight Float64, span_count UInt64, has_failed UInt64",
	  "ReplacingMergeTree(arrived_ns)" HOURLY "ORDER BY (start_ns, trace_low, trace_high)",
	  8192 },
	{ "citations", TRACE ", cited_ns Int64",
	  "ReplacingMergeTree(cited_ns) ORDER BY (trace_low, trace_high)", 8192 },
	{ "documents", "name String, arrived_ns Int64, content String",
	  "ReplacingMergeTree(arrived_ns) ORDER BY name", 4 },
};

static const struct table format_table = { "pythia_format",
	                                   "version Int64, shard Int64, shard_count Int64",
	                                   "MergeTree ORDER BY version", 8192 };

static int create_table(struct shard *shard, const struct table *table, bool can_sync,
                        struct error *err)
{
	return shard_execute(shard, err,
	                     "CREATE TABLE IF NOT EXISTS %s (%s) ENGINE = %s "
	                     "SETTINGS index_granularity = %u, old_parts_lifetime = 60%s",
	                     table->name, table->columns, table->engine, table->granularity,
	                     can_sync ? ", fsync_after_insert = 1, fsync_part_directory = 1" : "");
}

/* The format's row goes in last, so a shard that has one has every table. */
static int create_tables(struct shard *shard, size_t index, size_t count, bool can_sync,
                         struct error *err)
{
	int rc = 0;
	for (size_t i = 0; i < ARRAY_LEN(tables) && !rc; i++)
		rc = create_table(shard, &tables[i], can_sync, err);
	return rc
	               ?: shard_execute(shard, err,
	                                "INSERT INTO pythia_format VALUES (%d, %zu, %zu)",
	                                SCHEMA_VERSION, index + 1, count);
}

static int check_format(const struct shard *shard, const int64_t format[3], size_t index,
                        size_t count, struct error *err)
{
	if (format[0] > SCHEMA_VERSION)
		return error_set(err, -EPROTO,
		                 "ClickHouse at %s: a newer Pythia wrote this store, in format "
		                 "%" PRId64 "; this one reads up to %d",
		                 shard->host, format[0], SCHEMA_VERSION);
	if ((size_t)format[1] != index + 1 || (size_t)format[2] != count)
		return error_set(err, -EINVAL,
		                 "ClickHouse at %s is shard %" PRId64 " of %" PRId64
		                 ", but the URL has it as %zu of %zu; name the shards as at first, "
		                 "or use another database",
		                 shard->host, format[1], format[2], index + 1, count);
	return 0;
}

static int prepare(struct shard *shard, size_t index, size_t count, struct error *err)
{
	int64_t can_sync = 0;
	int64_t format[3];
	int rc = shard_create_database(shard, err);
	if (!rc)
		rc = shard_select_numbers(shard, &can_sync, 1, err,
		                          "SELECT count() FROM system.merge_tree_settings "
		                          "WHERE name = 'fsync_after_insert'");
	if (!rc)
		rc = create_table(shard, &format_table, can_sync, err);
	if (!rc)
		rc = shard_select_numbers(shard, format, ARRAY_LEN(format), err,
		                          "SELECT version, shard, shard_count FROM pythia_format "
		                          "ORDER BY version DESC LIMIT 1");
	if (rc)
		return rc;
	return format[0] ? check_format(shard, format, index, count, err)
	                 : create_tables(shard, index, count, can_sync, err);
}

/* Older versions refuse to create what another process is creating at that moment. */
int schema_prepare(struct shard *shard, size_t index, size_t count, struct error *err)
{
	int rc = prepare(shard, index, count, err);
	for (int attempt = 1; attempt < CREATE_ATTEMPTS && rc == -EIO; attempt++) {
		sleep_ns(50 * NS_PER_MS * attempt);
		rc = prepare(shard, index, count, err);
	}
	return rc;
}
