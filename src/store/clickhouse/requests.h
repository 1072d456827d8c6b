/* The table of requests: writing, searching and summarizing. */
#pragma once

#include "store/clickhouse/state.h"

/* Those after the two of the arrival. */
#define REQUEST_COLUMNS                                                                            \
	"trace_high, trace_low, group_name, service, operation, start_ns, duration_ns, weight, "   \
	"span_count, has_failed"

/* Appends "FROM ... WHERE ..." for the rows that pass the filter. Some may have been replaced:
 * ClickHouse removes those only when it merges, and only if their start has stayed the same. */
void clickhouse_append_filter(struct buffer *sql, const struct request_filter *filter);

int clickhouse_put_requests(struct store *store, const struct request_row *rows, size_t count,
                            struct error *err);
int clickhouse_find_requests(struct store *store, const struct request_search *search,
                             struct request_rows *out, struct error *err);
int clickhouse_summarize(struct store *store, const struct summary_request *request,
                         struct group_summaries *out, struct error *err);
