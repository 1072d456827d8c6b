#include "store/embedded/state.h"

struct document {
	const char *name;
	struct slice content;
	struct buffer *out;
	struct store_names *names;
};

static int put(sqlite3 *connection, void *context, struct error *err)
{
	const struct document *document = context;
	struct statement insert = sql_prepare(connection, "REPLACE INTO documents VALUES (?, ?)");
	sql_bind(&insert, slice_of(document->name));
	sql_bind(&insert, document->content);
	return sql_finish(&insert, err);
}

int embedded_put_document(struct store *store, const char *name, struct slice content,
                          struct error *err)
{
	struct document document = { .name = name, .content = content };
	return database_write(embedded_of(store)->database, put, &document, err);
}

static int get(sqlite3 *connection, void *context, struct error *err)
{
	const struct document *document = context;
	struct statement row =
		sql_prepare(connection, "SELECT content FROM documents WHERE name = ?");
	sql_bind(&row, slice_of(document->name));
	bool is_found = sql_next(&row);
	if (is_found)
		buffer_append(document->out, sql_bytes(&row, 0));
	int rc = sql_close(&row, err);
	if (!rc && !is_found)
		return error_set(err, -ENOENT, "there is no document \"%s\"", document->name);
	return rc;
}

int embedded_get_document(struct store *store, const char *name, struct buffer *out,
                          struct error *err)
{
	struct document document = { .name = name, .out = out };
	return database_read(embedded_of(store)->database, get, &document, err);
}

static int list(sqlite3 *connection, void *context, struct error *err)
{
	const struct document *prefix = context;
	struct store_names *out = prefix->names;
	struct statement rows =
		sql_prepare(connection, "SELECT name FROM documents WHERE name >= ? ORDER BY name");
	sql_bind(&rows, slice_of(prefix->name));
	while (sql_next(&rows) && slice_starts_with(sql_bytes(&rows, 0), prefix->name))
		vec_push(&out->names, arena_string(&out->arena, sql_bytes(&rows, 0)));
	return sql_close(&rows, err);
}

int embedded_list_documents(struct store *store, const char *prefix, struct store_names *out,
                            struct error *err)
{
	struct document document = { .name = prefix, .names = out };
	return database_read(embedded_of(store)->database, list, &document, err);
}
