#include "store/embedded/citations.h"

#include "base/clock.h"

/* SQLite's integers are signed. */
#define ID_VALUES "%" PRId64 ", %" PRId64
#define ID_ARGS(id) (int64_t)(id).high, (int64_t)(id).low

struct citing {
	const struct trace_id *ids;
	size_t count;
};

static int cite(sqlite3 *connection, void *context, struct error *err)
{
	const struct citing *citing = context;
	int rc = 0;
	for (size_t i = 0; !rc && i < citing->count; i++)
		rc = sql_run(connection, err,
		             "REPLACE INTO citations VALUES (" ID_VALUES ", %" PRId64 ")",
		             ID_ARGS(citing->ids[i]), unix_ns());
	return rc;
}

int embedded_cite(struct store *store, const struct trace_id *ids, size_t count, struct error *err)
{
	struct citing citing = { ids, count };
	return database_write(embedded_of(store)->database, cite, &citing, err);
}

static struct trace_id id_of(const struct statement *row)
{
	return (struct trace_id){ sql_integer(row, 0), sql_integer(row, 1) };
}

int citations_load(sqlite3 *connection, struct wanted *out, struct error *err)
{
	struct statement rows = sql_prepare(connection, "SELECT high, low FROM citations");
	while (sql_next(&rows))
		wanted_add(out, id_of(&rows));
	return sql_close(&rows, err);
}

/* Frees the block. */
static int save_block(sqlite3 *connection, enum shelf shelf, struct trace_id trace,
                      struct block block, struct error *err)
{
	/* No id is used twice while `saved` names it, even if its block has been replaced. */
	int rc = sql_get(connection, &block.facts.id, err,
	                 "SELECT coalesce(min(id), 0) - 1 FROM saved");
	if (!rc)
		rc = shelf_insert(connection, shelf, &block, err);
	if (!rc)
		rc = sql_run(connection, err,
		             "INSERT INTO saved VALUES (" ID_VALUES ", %d, %" PRId64 ")",
		             ID_ARGS(trace), shelf, block.facts.id);
	block_free(&block);
	return rc;
}

static int compare_traces(const void *left, const void *right)
{
	const struct span *a = left;
	const struct span *b = right;
	return memcmp(&a->trace, &b->trace, sizeof(a->trace));
}

static int save_spans(sqlite3 *connection, const struct wanted *cited, struct span_batch *batch,
                      struct error *err)
{
	struct span *spans = batch->spans.items;
	size_t count = 0;
	for (size_t i = 0; i < batch->spans.count; i++) {
		if (wanted_number(cited, spans[i].trace) != MAP_MISSING)
			spans[count++] = spans[i];
	}
	array_sort(spans, count, sizeof(*spans), compare_traces);
	int rc = 0;
	for (size_t first = 0, end = 0; !rc && first < count; first = end) {
		while (end < count && trace_id_equals(spans[end].trace, spans[first].trace))
			end++;
		rc = save_block(connection, SHELF_SPANS, spans[first].trace,
		                block_of_spans(spans + first, end - first), err);
	}
	return rc;
}

int citations_save(struct embedded *embedded, sqlite3 *connection, const struct wanted *cited,
                   enum shelf shelf, int64_t id, struct error *err)
{
	struct sifter sifter = sifter_open(connection, shelf, cited);
	bool may_hold = sifter_passes(&sifter, id);
	sifter_close(&sifter);
	if (!may_hold)
		return 0;

	struct contents contents = { 0 };
	int rc = embedded_load(embedded, connection, shelf, id, &contents, err);
	if (!rc)
		rc = save_spans(connection, cited, &contents.batch, err);
	vec_for_each(row, &contents.requests.rows) {
		if (!rc && wanted_number(cited, row->trace) != MAP_MISSING)
			rc = save_block(connection, shelf, row->trace, block_of_requests(row, 1),
			                err);
	}
	contents_free(&contents);
	return rc;
}

static int drop(sqlite3 *connection, struct trace_id trace, struct error *err)
{
	struct statement saved = sql_prepare(
		connection, "SELECT shelf, id FROM saved WHERE (high, low) = (" ID_VALUES ")",
		ID_ARGS(trace));
	int rc = 0;
	while (!rc && sql_next(&saved)) {
		int64_t id = sql_integer(&saved, 1);
		rc = shelf_remove(connection, sql_integer(&saved, 0), id, id, err);
	}
	rc = sql_close_after(&saved, rc, err);
	if (rc)
		return rc;
	return sql_run(connection, err,
	               "DELETE FROM saved WHERE (high, low) = (" ID_VALUES ");"
	               "DELETE FROM citations WHERE (high, low) = (" ID_VALUES ")",
	               ID_ARGS(trace), ID_ARGS(trace));
}

int citations_drop_oldest(sqlite3 *connection, int64_t before_ns, bool *has_dropped,
                          struct error *err)
{
	struct statement oldest =
		sql_prepare(connection,
	                    "SELECT high, low FROM citations WHERE cited_ns < %" PRId64
	                    " ORDER BY cited_ns LIMIT 1",
	                    before_ns);
	*has_dropped = sql_next(&oldest);
	struct trace_id trace = *has_dropped ? id_of(&oldest) : (struct trace_id){ 0 };
	int rc = sql_close(&oldest, err);
	return rc || !*has_dropped ? rc : drop(connection, trace, err);
}
