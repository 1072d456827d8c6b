#include "store/embedded/sql.h"

#include "base/buffer.h"

int sql_check(sqlite3 *connection, int status, struct error *err)
{
	if (status == SQLITE_OK || status == SQLITE_ROW || status == SQLITE_DONE)
		return 0;
	if (status == SQLITE_FULL)
		return error_set(err, -ENOSPC, "the disk is full");
	if (status == SQLITE_CORRUPT || status == SQLITE_NOTADB)
		return error_set(err, -EBADMSG, "%s", sqlite3_errstr(status));
	int cause = sqlite3_system_errno(connection);
	if (cause && (status == SQLITE_IOERR || status == SQLITE_CANTOPEN))
		return error_set(err, -EIO, "%s: %s", sqlite3_errstr(status), strerror(cause));
	return error_set(err, -EIO, "%s", sqlite3_errmsg(connection));
}

__attribute__((format(printf, 2, 0))) static struct statement
prepare(sqlite3 *connection, const char *format, va_list arguments)
{
	struct buffer text = { 0 };
	buffer_vprintf(&text, format, arguments);
	struct statement statement = { .connection = connection };
	statement.status = sqlite3_prepare_v2(connection, text.data, -1, &statement.prepared, NULL);
	buffer_free(&text);
	return statement;
}

struct statement sql_prepare(sqlite3 *connection, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	struct statement statement = prepare(connection, format, arguments);
	va_end(arguments);
	return statement;
}

void sql_bind(struct statement *statement, struct slice bytes)
{
	if (statement->status != SQLITE_OK)
		return;
	statement->status =
		sqlite3_bind_blob64(statement->prepared, ++statement->bound_count,
	                            bytes.length ? bytes.data : "", bytes.length, SQLITE_STATIC);
}

void sql_restart(struct statement *statement, int64_t value)
{
	if (!statement->prepared)
		return;
	sqlite3_reset(statement->prepared);
	statement->status = sqlite3_bind_int64(statement->prepared, 1, value);
}

bool sql_next(struct statement *statement)
{
	if (statement->status == SQLITE_OK || statement->status == SQLITE_ROW)
		statement->status = sqlite3_step(statement->prepared);
	return statement->status == SQLITE_ROW;
}

int64_t sql_integer(const struct statement *statement, int column)
{
	return sqlite3_column_int64(statement->prepared, column);
}

struct slice sql_bytes(const struct statement *statement, int column)
{
	const char *data = sqlite3_column_blob(statement->prepared, column);
	if (!data)
		return slice_of("");
	return (struct slice){ data, sqlite3_column_bytes(statement->prepared, column) };
}

int sql_close(struct statement *statement, struct error *err)
{
	int rc = sql_check(statement->connection, statement->status, err);
	sqlite3_finalize(statement->prepared);
	return rc;
}

int sql_close_after(struct statement *statement, int rc, struct error *err)
{
	struct error ignored;
	int closed = sql_close(statement, rc ? &ignored : err);
	return rc ? rc : closed;
}

int sql_finish(struct statement *statement, struct error *err)
{
	sql_next(statement);
	return sql_close(statement, err);
}

int sql_run(sqlite3 *connection, struct error *err, const char *format, ...)
{
	struct buffer text = { 0 };
	va_list arguments;
	va_start(arguments, format);
	buffer_vprintf(&text, format, arguments);
	va_end(arguments);
	int status = sqlite3_exec(connection, text.data, NULL, NULL, NULL);
	buffer_free(&text);
	return sql_check(connection, status, err);
}

int sql_get(sqlite3 *connection, int64_t *out, struct error *err, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	struct statement statement = prepare(connection, format, arguments);
	va_end(arguments);
	*out = sql_next(&statement) ? sql_integer(&statement, 0) : 0;
	return sql_close(&statement, err);
}
