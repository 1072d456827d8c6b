#include "report/json/parts.h"
#include "report/json/requests.h"
#include "trace/critical_path.h"
#include "trace/naming.h"
#include "trace/slack.h"

struct view {
	struct json_writer *json;
	const struct trace *trace;
	struct span_slack *slacks;

	/* Each is written once, and referred to by its index. */
	VEC(struct slice) texts;
	VEC(const struct resource *) processes;
	struct map text_index, process_index;
	struct arena arena;
	struct buffer scratch;
};

static void write_text(struct view *view, const char *key, struct slice text)
{
	uint32_t index =
		map_get_or_add(&view->text_index, slice_hash(text), text.length, view->texts.count);
	if (index == view->texts.count)
		vec_push(&view->texts,
		         (struct slice){ arena_string(&view->arena, text), text.length });
	json_write_int(view->json, key, index);
}

static void write_attributes(struct view *view, const char *key, struct attributes attributes)
{
	json_write_array(view->json, key);
	for (uint32_t i = 0; i < attributes.count; i++) {
		write_text(view, NULL, symbol_slice(attributes.items[i].key));
		buffer_clear(&view->scratch);
		attribute_format(&attributes.items[i], &view->scratch);
		write_text(view, NULL, buffer_slice(&view->scratch));
	}
	json_write_array_end(view->json);
}

enum column {
	COLUMN_ID,
	COLUMN_PARENT,
	COLUMN_NAME,
	COLUMN_OPERATION,
	COLUMN_PROCESS,
	COLUMN_KIND,
	COLUMN_START,
	COLUMN_DURATION,
	COLUMN_SHIFT,
	COLUMN_SLACK,
	COLUMN_AFTER,
	COLUMN_BEFORE,
	COLUMN_ATTRIBUTES,
};

static const char *const column_names[] = {
	[COLUMN_ID] = "id",
	[COLUMN_PARENT] = "parent",
	[COLUMN_NAME] = "name",
	[COLUMN_OPERATION] = "operation",
	[COLUMN_PROCESS] = "process",
	[COLUMN_KIND] = "kind",
	[COLUMN_START] = "start_us",
	[COLUMN_DURATION] = "duration_us",
	[COLUMN_SHIFT] = "shift_us",
	[COLUMN_SLACK] = "slack_us",
	[COLUMN_AFTER] = "after",
	[COLUMN_BEFORE] = "before",
	[COLUMN_ATTRIBUTES] = "attributes",
};

static uint32_t process_of(struct view *view, const struct span *span)
{
	uint32_t index = map_get_or_add(&view->process_index, (uintptr_t)span->resource, 0,
	                                view->processes.count);
	if (index == view->processes.count)
		vec_push(&view->processes, span->resource);
	return index;
}

/* Unlike indices, distances repeat, and so they compress. */
static int64_t distance(uint32_t from, uint32_t to)
{
	return to == SPAN_NONE ? 0 : (int64_t)to - from;
}

static void write_cell(struct view *view, enum column column, uint32_t index)
{
	struct json_writer *json = view->json;
	const struct span *span = &view->trace->spans[index];
	const struct span_slack *slack = &view->slacks[index];
	int64_t offset_ns = span->start_ns - view->trace->spans[0].start_ns;
	switch (column) {
	case COLUMN_ID:
		json_write_string(json, NULL, span_id_text(span->id).text);
		break;
	case COLUMN_PARENT:
		json_write_int(json, NULL, span->parent == SPAN_NONE ? -1 : (int64_t)span->parent);
		break;
	case COLUMN_NAME:
		write_text(view, NULL, symbol_slice(span->name));
		break;
	case COLUMN_OPERATION:
		buffer_clear(&view->scratch);
		naming_append_template(&view->scratch, symbol_slice(span->name));
		write_text(view, NULL, buffer_slice(&view->scratch));
		break;
	case COLUMN_PROCESS:
		json_write_int(json, NULL, process_of(view, span));
		break;
	case COLUMN_KIND:
		json_write_int(json, NULL, span->kind);
		break;
	case COLUMN_START:
		json_write_micros(json, NULL, span->flags & SPAN_UNTIMED ? 0 : offset_ns);
		break;
	case COLUMN_DURATION:
		json_write_micros(json, NULL, span_duration_ns(span));
		break;
	case COLUMN_SHIFT:
		json_write_micros(json, NULL, span->shift_ns);
		break;
	case COLUMN_SLACK:
		if (slack->slack_ns == SLACK_UNAWAITED)
			json_write_null(json, NULL);
		else
			json_write_micros(json, NULL, slack->slack_ns);
		break;
	case COLUMN_AFTER:
		json_write_int(json, NULL, distance(index, slack->after));
		break;
	case COLUMN_BEFORE:
		json_write_int(json, NULL, distance(index, slack->before));
		break;
	case COLUMN_ATTRIBUTES:
		write_attributes(view, NULL, span->attributes);
		break;
	}
}

static void write_columns(struct view *view)
{
	json_write_object(view->json, "spans");
	for (size_t column = 0; column < ARRAY_LEN(column_names); column++) {
		json_write_array(view->json, column_names[column]);
		for (uint32_t i = 0; i < view->trace->span_count; i++)
			write_cell(view, column, i);
		json_write_array_end(view->json);
	}
	json_write_object_end(view->json);
}

/* Beside a span's own flags. */
#define MARK_ERROR (1U << 16)
#define MARK_UNAWAITED (1U << 17)

static unsigned marks_of(const struct view *view, uint32_t index)
{
	const struct span *span = &view->trace->spans[index];
	bool is_unawaited = span->parent != SPAN_NONE && !view->slacks[index].is_awaited;
	return span->flags | (span->status == SPAN_STATUS_ERROR ? MARK_ERROR : 0) |
	       (is_unawaited ? MARK_UNAWAITED : 0);
}

static void write_marks(const struct view *view)
{
	static const struct {
		const char *name;
		unsigned flag;
	} marks[] = {
		{ "error", MARK_ERROR },           { "unawaited", MARK_UNAWAITED },
		{ "async", SPAN_ASYNC },           { "presumed_async", SPAN_PRESUMED_ASYNC },
		{ "unfinished", SPAN_UNFINISHED }, { "untimed", SPAN_UNTIMED },
		{ "kernel", SPAN_KERNEL },         { "orphan", SPAN_ORPHAN },
		{ "synthetic", SPAN_SYNTHETIC },
	};
	json_write_object(view->json, "marks");
	for (size_t mark = 0; mark < ARRAY_LEN(marks); mark++) {
		json_write_array(view->json, marks[mark].name);
		for (uint32_t i = 0; i < view->trace->span_count; i++) {
			if (marks_of(view, i) & marks[mark].flag)
				json_write_int(view->json, NULL, i);
		}
		json_write_array_end(view->json);
	}
	json_write_object_end(view->json);
}

static void write_note(struct view *view, uint32_t index)
{
	struct json_writer *json = view->json;
	const struct span *span = &view->trace->spans[index];
	const struct span_extras *extras = span->extras;
	int64_t origin_ns = view->trace->spans[0].start_ns - span->shift_ns;
	json_write_object(json, NULL);
	json_write_int(json, "span", index);
	json_write_string(json, "message", extras->status_message);
	json_write_array(json, "events");
	for (uint32_t i = 0; i < extras->event_count; i++) {
		json_write_object(json, NULL);
		json_write_micros(json, "time_us", extras->events[i].time_ns - origin_ns);
		write_text(view, "name", slice_of(extras->events[i].name ?: ""));
		write_attributes(view, "attributes", extras->events[i].attributes);
		json_write_object_end(json);
	}
	json_write_array_end(json);
	json_write_array(json, "links");
	for (uint32_t i = 0; i < extras->link_count; i++) {
		const struct span_link *link = &extras->links[i];
		json_write_object(json, NULL);
		json_write_string(json, "trace_id", trace_id_text(link->trace, false).text);
		json_write_string(json, "span_id", span_id_text(link->span).text);
		json_write_object_end(json);
	}
	json_write_array_end(json);
	json_write_object_end(json);
}

static void write_notes(struct view *view)
{
	json_write_array(view->json, "notes");
	for (uint32_t i = 0; i < view->trace->span_count; i++) {
		const struct span_extras *extras = view->trace->spans[i].extras;
		if (extras && (extras->status_message || extras->event_count || extras->link_count))
			write_note(view, i);
	}
	json_write_array_end(view->json);
}

static void write_path(struct json_writer *json, const struct trace *trace)
{
	struct critical_path path = { 0 };
	critical_path_find(&path, trace, 0);
	json_write_object(json, "path");
	json_write_array(json, "span");
	vec_for_each(segment, &path.segments) {
		if (segment->duration_ns)
			json_write_int(json, NULL, segment->span);
	}
	json_write_array_end(json);
	json_write_array(json, "duration_us");
	vec_for_each(segment, &path.segments) {
		if (segment->duration_ns)
			json_write_micros(json, NULL, segment->duration_ns);
	}
	json_write_array_end(json);
	json_write_object_end(json);
	critical_path_free(&path);
}

static void write_tables(struct view *view)
{
	struct json_writer *json = view->json;
	json_write_array(json, "processes");
	vec_for_each(process, &view->processes) {
		json_write_object(json, NULL);
		json_write_symbol(json, "service", (*process)->service);
		json_write_symbol(json, "host", (*process)->host);
		write_attributes(view, "attributes", (*process)->attributes);
		json_write_object_end(json);
	}
	json_write_array_end(json);
	json_write_array(json, "texts");
	vec_for_each(text, &view->texts)
		json_write_slice(json, NULL, *text);
	json_write_array_end(json);
}

void json_write_request_view(struct json_writer *json, const struct trace *request)
{
	struct view view = { .json = json, .trace = request, .slacks = slack_find(request) };
	json_write_object(json, NULL);
	json_write_string(json, "trace_id", trace_text(request).text);
	json_write_micros(json, "start_us", request->spans[0].start_ns);
	write_columns(&view);
	write_marks(&view);
	write_notes(&view);
	write_path(json, request);
	write_tables(&view);
	json_write_object_end(json);

	free(view.slacks);
	vec_free(&view.texts);
	vec_free(&view.processes);
	map_free(&view.text_index);
	map_free(&view.process_index);
	arena_free(&view.arena);
	buffer_free(&view.scratch);
}
