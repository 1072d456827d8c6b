/* Values as SQL. Only digits reach a statement, so no text can become part of its syntax. */
#pragma once

#include <inttypes.h>

#include "base/buffer.h"
#include "trace/id.h"

/* More ids or numbers in one statement could exceed ClickHouse's max_query_size. */
#define SQL_MAX_LIST 2000

void sql_append_string(struct buffer *sql, struct slice text);

/* Each appends a condition on the columns that it names. Lists must not be empty. */
void sql_append_trace_in(struct buffer *sql, const struct trace_id *ids, size_t count);
void sql_append_arrived_in(struct buffer *sql, const int64_t *stamps, size_t count);
/* Appends " AND start_ns < 5" for "start_ns <" and 5; nothing if the bound is 0. */
void sql_append_bound(struct buffer *sql, const char *comparison, int64_t bound);
