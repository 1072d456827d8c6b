#include "trace/events/log.h"

#include "base/text.h"
#include "trace/events/state.h"

struct event_log *event_log_new(void)
{
	return NEW(struct event_log, 1);
}

void event_log_free(struct event_log *log)
{
	if (!log)
		return;
	row_store_free(&log->store);
	arena_free(&log->ids);
	vec_free(&log->requests);
	vec_free(&log->machines);
	vec_free(&log->points);
	map_free(&log->requests_by_id);
	map_free(&log->machines_by_name);
	map_free(&log->points_by_name);
	free(log->renumbered);
	vec_free(&log->tasks);
	vec_free(&log->kinds);
	free(log->kind_between);
	free(log);
}

size_t event_log_request_count(const struct event_log *log)
{
	return log->requests.count;
}

int64_t event_log_clock_error_ns(const struct event_log *log)
{
	return log->clock_error_ns;
}

static void get_execution(const void *context, size_t request, struct execution *out)
{
	const struct event_log *log = context;
	out->activities.count = 0;
	out->weight = 1;

	struct row_cursor at = row_cursor_at(&log->store, &log->requests.items[request].rows);
	uint32_t previous = ACTIVITY_NONE;
	for (struct row before = { 0 }; row_cursor_next(&at); before = at.row) {
		if (at.row.batch != before.batch) {
			previous = ACTIVITY_NONE;
			continue;
		}
		vec_push(&out->activities, (struct activity){
						   .start_ns = before.time_ns,
						   .end_ns = at.row.time_ns,
						   .kind = log->kind_between[point_pair(
							   log, before.point, at.row.point)],
						   .parent = ACTIVITY_NONE,
						   .previous = previous,
						   .item = at.row.item,
					   });
		previous = out->activities.count - 1;
	}
}

static struct id_text get_id(const void *context, size_t request)
{
	const struct event_log *log = context;
	struct id_text id = { 0 };
	struct slice text =
		utf8_truncate(slice_of(log->requests.items[request].id), sizeof(id.text) - 1);
	memcpy(id.text, text.data, text.length);
	return id;
}

struct execution_source event_log_source(const struct event_log *log)
{
	return (struct execution_source){ .kinds = log->kinds.items,
		                          .kind_count = log->kinds.count,
		                          .request_count = log->requests.count,
		                          .context = log,
		                          .get = get_execution,
		                          .id = get_id };
}
