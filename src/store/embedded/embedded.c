#include "store/embedded/embedded.h"

#include "store/embedded/trace_index.h"

#define FORMAT_VERSION 1

static int create_tables(sqlite3 *connection, void *context, struct error *err)
{
	(void)context;
	int rc = sql_run(connection, err,
	                 "CREATE TABLE documents (name BLOB PRIMARY KEY, content BLOB);"
	                 "CREATE TABLE citations (high INT, low INT, cited_ns INT,"
	                 " PRIMARY KEY (high, low)) WITHOUT ROWID;"
	                 "CREATE INDEX citations_by_time ON citations (cited_ns);"
	                 "CREATE TABLE saved (high INT, low INT, shelf INT, id INT,"
	                 " PRIMARY KEY (high, low, shelf, id)) WITHOUT ROWID;"
	                 "CREATE INDEX saved_by_id ON saved (id)");
	for (enum shelf shelf = 0; !rc && shelf < SHELF_COUNT; shelf++)
		rc = shelf_create(connection, shelf, err);
	return rc ?: index_create(connection, err);
}

void embedded_note_damage(struct embedded *embedded, enum shelf shelf, int64_t id)
{
	pthread_mutex_lock(&embedded->damage_lock);
	map_set(&embedded->damaged, shelf, id, 0);
	pthread_mutex_unlock(&embedded->damage_lock);
}

static bool is_damaged(struct embedded *embedded, enum shelf shelf, int64_t id)
{
	pthread_mutex_lock(&embedded->damage_lock);
	bool is_known = map_get(&embedded->damaged, shelf, id) != MAP_MISSING;
	pthread_mutex_unlock(&embedded->damage_lock);
	return is_known;
}

int embedded_load(struct embedded *embedded, sqlite3 *connection, enum shelf shelf, int64_t id,
                  struct contents *out, struct error *err)
{
	/* SQLite commits nothing that has met a damaged page, so a retry must go round it. */
	if (id > 0 && is_damaged(embedded, shelf, id))
		return 0;
	int rc = shelf_load(connection, shelf, id, out, err);
	if (rc != -EBADMSG)
		return rc;
	embedded_note_damage(embedded, shelf, id);
	return 0;
}

/* A step that fails does not keep the later ones from freeing space. The first error counts. */
static int maintain(struct store *store, struct store_retention retention, struct error *err)
{
	struct embedded *embedded = embedded_of(store);
	struct error later;
	pthread_mutex_lock(&embedded->maintenance_lock);
	int rc = embedded_retain(embedded, retention, err);
	if (!rc && !database_check_room(embedded->database, &later))
		rc = embedded_compact(embedded, err) ?: index_update(embedded, err);
	int shrunk = embedded_shrink(embedded, retention.max_bytes, rc ? &later : err);
	pthread_mutex_unlock(&embedded->maintenance_lock);
	return rc ? rc : shrunk;
}

static int count_items(sqlite3 *connection, void *context, struct error *err)
{
	struct store_usage *usage = context;
	struct statement counts =
		sql_prepare(connection, "SELECT (SELECT sum(count) FROM span_blocks WHERE id > 0),"
	                                " (SELECT sum(count) FROM request_blocks),"
	                                " (SELECT count(*) FROM citations)");
	if (sql_next(&counts)) {
		usage->spans = sql_integer(&counts, 0);
		usage->requests = sql_integer(&counts, 1);
		usage->cited_traces = sql_integer(&counts, 2);
	}
	return sql_close(&counts, err);
}

static int measure_usage(struct store *store, struct store_usage *out, struct error *err)
{
	struct embedded *embedded = embedded_of(store);
	out->bytes = database_bytes(embedded->database);
	pthread_mutex_lock(&embedded->damage_lock);
	out->damaged_blocks = embedded->damaged.count;
	pthread_mutex_unlock(&embedded->damage_lock);
	return database_read(embedded->database, count_items, out, err);
}

static void close_store(struct store *store)
{
	struct embedded *embedded = embedded_of(store);
	database_close(embedded->database);
	map_free(&embedded->damaged);
	free(embedded);
}

static const struct store_backend backend = {
	.close = close_store,
	.add_spans = embedded_add_spans,
	.follow = embedded_follow,
	.get_traces = embedded_get_traces,
	.read_range = embedded_read_range,
	.put_requests = embedded_put_requests,
	.find_requests = embedded_find_requests,
	.summarize = embedded_summarize,
	.put_document = embedded_put_document,
	.get_document = embedded_get_document,
	.list_documents = embedded_list_documents,
	.cite = embedded_cite,
	.maintain = maintain,
	.usage = measure_usage,
};

int embedded_open(const char *folder, struct store **out, struct error *err)
{
	struct database *database = NULL;
	struct database_format format = { FORMAT_VERSION, create_tables };
	int rc = database_open(folder, format, &database, err);
	if (rc)
		return rc;
	struct embedded *embedded = NEW(struct embedded, 1);
	embedded->store.backend = &backend;
	embedded->database = database;
	pthread_mutex_init(&embedded->damage_lock, NULL);
	pthread_mutex_init(&embedded->maintenance_lock, NULL);
	*out = &embedded->store;
	return 0;
}
