/* SQLite statements whose errors wait until the end. Numbers and table names are printed into the
 * text; all that comes from users is bound. Errors are -ENOSPC for a full disk, -EBADMSG for a
 * damaged file, and otherwise -EIO. */
#pragma once

#include <inttypes.h>
#include <sqlite3.h>

#include "base/error.h"
#include "base/slice.h"

struct statement {
	sqlite3 *connection;
	sqlite3_stmt *prepared;
	int status, bound_count;
};

__attribute__((format(printf, 2, 3))) struct statement sql_prepare(sqlite3 *connection,
                                                                   const char *format, ...);
/* Binds the next "?" to a blob, which must outlive the statement. */
void sql_bind(struct statement *statement, struct slice bytes);
/* Starts again, with a number for the only "?", and forgets any error. */
void sql_restart(struct statement *statement, int64_t value);
bool sql_next(struct statement *statement); /* false at the end, and after an error */
int64_t sql_integer(const struct statement *statement, int column);
struct slice sql_bytes(const struct statement *statement, int column); /* until the next row */
int sql_close(struct statement *statement, struct error *err);
/* For a loop over rows: returns its own error, `rc`, if it had one. */
int sql_close_after(struct statement *statement, int rc, struct error *err);
int sql_finish(struct statement *statement, struct error *err); /* runs it first */

/* Any number of statements, with nothing to bind. */
__attribute__((format(printf, 3, 4))) int sql_run(sqlite3 *connection, struct error *err,
                                                  const char *format, ...);
/* The first value of the first row; 0 if there is none. */
__attribute__((format(printf, 4, 5))) int sql_get(sqlite3 *connection, int64_t *out,
                                                  struct error *err, const char *format, ...);
/* Turns the status of the connection's latest call into 0 or an error. */
int sql_check(sqlite3 *connection, int status, struct error *err);
