#include "store/clickhouse/documents.h"

int clickhouse_put_document(struct store *store, const char *name, struct slice content,
                            struct error *err)
{
	struct clickhouse *self = clickhouse_of(store);
	struct buffer row = { 0 };
	int64_t stamp_ns = clickhouse_take_stamps(self, 1);
	binary_put_string(&row, slice_of(name));
	binary_put_number(&row, stamp_ns);
	binary_put_string(&row, content);
	int rc = shard_insert(self->shards, "documents", &row, stamp_ns, err);
	buffer_free(&row);
	return rc;
}

int clickhouse_get_document(struct store *store, const char *name, struct buffer *out,
                            struct error *err)
{
	struct buffer value = { 0 };
	struct buffer reply = { 0 };
	sql_append_string(&value, slice_of(name));
	int rc = shard_select(clickhouse_of(store)->shards, &reply, err,
	                      "SELECT content FROM documents WHERE name = %s "
	                      "ORDER BY arrived_ns DESC LIMIT 1",
	                      value.data);
	struct slice row = buffer_slice(&reply);
	if (!rc && !row.length)
		rc = error_set(err, -ENOENT, "there is no document %s", name);
	if (!rc)
		buffer_append(out, binary_take_string(&row));
	buffer_free(&value);
	buffer_free(&reply);
	return rc;
}

int clickhouse_list_documents(struct store *store, const char *prefix, struct store_names *out,
                              struct error *err)
{
	struct buffer value = { 0 };
	struct buffer reply = { 0 };
	sql_append_string(&value, slice_of(prefix));
	int rc = shard_select(clickhouse_of(store)->shards, &reply, err,
	                      "SELECT DISTINCT name FROM documents WHERE substring(name, 1, %zu) = "
	                      "%s ORDER BY name",
	                      strlen(prefix), value.data);
	for (struct slice rows = buffer_slice(&reply); rows.length;)
		vec_push(&out->names, arena_string(&out->arena, binary_take_string(&rows)));
	buffer_free(&value);
	buffer_free(&reply);
	return rc;
}
