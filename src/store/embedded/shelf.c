#include "store/embedded/shelf.h"

#include "base/clock.h"
#include "store/codec/request_block.h"
#include "store/codec/span_block.h"

const char *shelf_name(enum shelf shelf)
{
	return shelf == SHELF_SPANS ? "span" : "request";
}

int shelf_create(sqlite3 *connection, enum shelf shelf, struct error *err)
{
	return sql_run(connection, err,
	               "CREATE TABLE %1$s_blocks (id INTEGER PRIMARY KEY AUTOINCREMENT, count INT,"
	               " unpacked_bytes INT, first_arrival_ns INT, last_arrival_ns INT,"
	               " first_start_ns INT, last_start_ns INT, max_duration_ns INT);"
	               "CREATE INDEX %1$s_blocks_by_start ON %1$s_blocks (last_start_ns);"
	               "CREATE TABLE %1$s_hashes (id INTEGER PRIMARY KEY, hashes BLOB);"
	               "CREATE TABLE %1$s_data (id INTEGER PRIMARY KEY, digest BLOB, data BLOB)",
	               shelf_name(shelf));
}

int shelf_append(sqlite3 *connection, enum shelf shelf, struct block *block, struct error *err)
{
	int64_t last_id = 0;
	int rc = sql_get(connection, &last_id, err,
	                 "SELECT seq FROM sqlite_sequence WHERE name = '%s_blocks'",
	                 shelf_name(shelf));
	block->facts.id = last_id + block->facts.count;
	block->facts.first_arrival_ns = block->facts.last_arrival_ns = unix_ns();
	return rc ? rc : shelf_insert(connection, shelf, block, err);
}

int shelf_insert(sqlite3 *connection, enum shelf shelf, const struct block *block,
                 struct error *err)
{
	const char *name = shelf_name(shelf);
	const struct block_facts *facts = &block->facts;
	int rc = sql_run(connection, err,
	                 "INSERT INTO %s_blocks VALUES (%" PRId64 ", %" PRId64 ", %" PRId64
	                 ", %" PRId64 ", %" PRId64 ", %" PRId64 ", %" PRId64 ", %" PRId64 ")",
	                 name, facts->id, facts->count, facts->unpacked_bytes,
	                 facts->first_arrival_ns, facts->last_arrival_ns, facts->first_start_ns,
	                 facts->last_start_ns, facts->max_duration_ns);
	if (rc)
		return rc;
	struct statement hashes = sql_prepare(
		connection, "INSERT INTO %s_hashes VALUES (%" PRId64 ", ?)", name, facts->id);
	sql_bind(&hashes, buffer_slice(&block->hashes));
	rc = sql_finish(&hashes, err);
	if (rc)
		return rc;
	struct statement data = sql_prepare(
		connection, "INSERT INTO %s_data VALUES (%" PRId64 ", ?, ?)", name, facts->id);
	sql_bind(&data, buffer_slice(&block->digest));
	sql_bind(&data, buffer_slice(&block->data));
	return sql_finish(&data, err);
}

int shelf_remove(sqlite3 *connection, enum shelf shelf, int64_t first_id, int64_t last_id,
                 struct error *err)
{
	static const char *const tables[] = { "blocks", "hashes", "data" };
	int rc = 0;
	for (size_t i = 0; !rc && i < ARRAY_LEN(tables); i++)
		rc = sql_run(connection, err,
		             "DELETE FROM %s_%s WHERE id BETWEEN %" PRId64 " AND %" PRId64,
		             shelf_name(shelf), tables[i], first_id, last_id);
	return rc;
}

int shelf_abandon(sqlite3 *connection, enum shelf shelf, int64_t id, struct error *err)
{
	return sql_run(connection, err, "DELETE FROM %s_blocks WHERE id = %" PRId64,
	               shelf_name(shelf), id);
}

int shelf_load(sqlite3 *connection, enum shelf shelf, int64_t id, struct contents *out,
               struct error *err)
{
	struct statement row = sql_prepare(
		connection, "SELECT data FROM %s_data WHERE id = %" PRId64, shelf_name(shelf), id);
	struct slice data = sql_next(&row) ? sql_bytes(&row, 0) : slice_of("");
	int rc = shelf == SHELF_SPANS ? span_block_decode(data, &out->batch, err)
	                              : request_block_decode(data, &out->requests, err);
	int closed = sql_close(&row, err);
	return closed ? closed : rc;
}

struct sifter sifter_open(sqlite3 *connection, enum shelf shelf, const struct wanted *wanted)
{
	const char *name = shelf_name(shelf);
	struct statement lists =
		sql_prepare(connection, "SELECT hashes FROM %s_hashes WHERE id = ?", name);
	return (struct sifter){ lists, wanted };
}

bool sifter_passes(struct sifter *sifter, int64_t id)
{
	sql_restart(&sifter->lists, id);
	return !sql_next(&sifter->lists) ||
	       wanted_may_be_in(sifter->wanted, sql_bytes(&sifter->lists, 0));
}

void sifter_close(struct sifter *sifter)
{
	sqlite3_finalize(sifter->lists.prepared);
}
