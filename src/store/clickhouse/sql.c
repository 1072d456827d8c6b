#include "store/clickhouse/sql.h"

void sql_append_string(struct buffer *sql, struct slice text)
{
	buffer_printf(sql, "unhex('");
	for (size_t i = 0; i < text.length; i++)
		buffer_printf(sql, "%02x", (unsigned char)text.data[i]);
	buffer_printf(sql, "')");
}

void sql_append_trace_in(struct buffer *sql, const struct trace_id *ids, size_t count)
{
	buffer_printf(sql, "(trace_low, trace_high) IN (");
	for (size_t i = 0; i < count; i++)
		buffer_printf(sql, "%s(%" PRIu64 ",%" PRIu64 ")", i ? "," : "", ids[i].low,
		              ids[i].high);
	buffer_printf(sql, ")");
}

void sql_append_arrived_in(struct buffer *sql, const int64_t *stamps, size_t count)
{
	buffer_printf(sql, "arrived_ns IN (");
	for (size_t i = 0; i < count; i++)
		buffer_printf(sql, "%s%" PRId64, i ? "," : "", stamps[i]);
	buffer_printf(sql, ")");
}

void sql_append_bound(struct buffer *sql, const char *comparison, int64_t bound)
{
	if (bound)
		buffer_printf(sql, " AND %s %" PRId64, comparison, bound);
}
