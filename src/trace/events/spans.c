/* A settled log as spans. A task is a service, so a segment's span has the segment's name. */
#include "trace/events/state.h"

#define ROOT_ID 1

struct conversion {
	const struct event_log *log;
	int64_t lift_ns; /* spans know no time before 0 */
	struct span_batch batch;
	const struct symbol **operations; /* for each kind */
	struct map resources_by_place;
	VEC(const struct resource *) resources;
	struct map traces;
};

static const struct resource *resource_of(struct conversion *conversion, const struct row *row)
{
	const struct event_log *log = conversion->log;
	const struct log_point *point = &log->points.items[row->point];
	uint32_t index = map_get_or_add(&conversion->resources_by_place, point->task, row->machine,
	                                conversion->resources.count);
	if (index == conversion->resources.count) {
		const struct symbol *machine = log->machines.items[row->machine];
		struct attribute host =
			attribute_borrowed(SYMBOL("host.name"), symbol_slice(machine));
		struct attributes attributes = { &host, machine->length > 0 };
		vec_push(&conversion->resources, resource_intern(point->task_name, attributes));
	}
	return conversion->resources.items[index];
}

/* Texts that differ are different requests, even if they spell one number, as 7 and 007 do. */
static struct trace_id trace_id_of(struct conversion *conversion, const char *text)
{
	struct trace_id id = trace_id_parse(slice_of(text));
	if (trace_id_is_zero(id) || map_get(&conversion->traces, id.high, id.low) != MAP_MISSING)
		id = (struct trace_id){ .low = symbol_of(text)->hash };
	map_set(&conversion->traces, id.high, id.low, 0);
	return id;
}

/* Adds a copy of a span as its child, and returns the child's index. */
static size_t add_child(struct conversion *conversion, size_t root, size_t parent,
                        const struct symbol *name, int64_t start_ns)
{
	struct span span = conversion->batch.spans.items[parent];
	size_t index = conversion->batch.spans.count;
	span.parent_id = span.id;
	span.id = ROOT_ID + index - root;
	span.name = name;
	span.start_ns = start_ns;
	vec_push(&conversion->batch.spans, span);
	return index;
}

static size_t add_root(struct conversion *conversion, const char *id, const struct row *first)
{
	struct trace_id trace = trace_id_of(conversion, id);
	bool is_wide = strlen(id) > NARROW_ID_DIGITS && trace.high;
	vec_push(&conversion->batch.spans,
	         (struct span){ .trace = trace,
	                        .id = ROOT_ID,
	                        .start_ns = first->time_ns,
	                        .name = SYMBOL("request"),
	                        .resource = resource_of(conversion, first),
	                        .flags = is_wide ? SPAN_WIDE_ID : 0 });
	return conversion->batch.spans.count - 1;
}

static void add_request(struct conversion *conversion, const struct logged_request *request)
{
	const struct event_log *log = conversion->log;
	struct row_cursor at = row_cursor_at(&log->store, &request->rows);
	size_t root = 0;
	size_t task = 0;
	for (struct row before = { 0 }; row_cursor_next(&at);) {
		struct row row = at.row;
		row.time_ns = time_shifted(row.time_ns, (double)conversion->lift_ns);
		row.time_ns = MAX(row.time_ns, 0);
		if (!before.batch)
			root = add_root(conversion, request->id, &row);
		if (row.batch != before.batch) {
			const struct symbol *name = log->points.items[row.point].task_name;
			task = add_child(conversion, root, root, name, row.time_ns);
			vec_last(&conversion->batch.spans)->resource =
				resource_of(conversion, &row);
		} else {
			uint32_t kind = log->kind_between[point_pair(log, before.point, row.point)];
			add_child(conversion, root, task, conversion->operations[kind],
			          before.time_ns);
		}
		struct span *spans = conversion->batch.spans.items;
		vec_last(&conversion->batch.spans)->end_ns = spans[task].end_ns = row.time_ns;
		spans[root].end_ns = MAX(spans[root].end_ns, row.time_ns);
		before = row;
	}
}

static int64_t find_lift_ns(const struct event_log *log)
{
	vec_for_each(request, &log->requests) {
		if (request->start_ns != EVENT_TIME_UNKNOWN)
			return MAX(-request->start_ns, 0);
	}
	return 0;
}

void event_log_add_spans(const struct event_log *log, struct trace_set *set)
{
	if (!log->requests.count)
		return;
	struct conversion conversion = { .log = log,
		                         .lift_ns = find_lift_ns(log),
		                         .operations =
		                                 NEW(const struct symbol *, log->kinds.count) };
	for (size_t i = 0; i < log->kinds.count; i++) {
		const struct activity_kind *kind = &log->kinds.items[i];
		conversion.operations[i] =
			symbol_of(kind->name->text + strlen(kind->task->text) + 1);
	}
	vec_for_each(request, &log->requests)
		add_request(&conversion, request);
	trace_set_add(set, &conversion.batch);

	free(conversion.operations);
	map_free(&conversion.resources_by_place);
	vec_free(&conversion.resources);
	map_free(&conversion.traces);
}
