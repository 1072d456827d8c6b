/* Chrome's trace event JSON. All traces share one timeline, with clocks corrected, and an arrow
 * leads to every span that is not drawn under its parent. */
#include "formats/writers/export.h"
#include "formats/writers/json_values.h"
#include "formats/writers/lanes.h"
#include "formats/writers/writers.h"

struct timeline {
	struct json_writer json;
	struct lanes lanes;
};

/* Viewers reserve id 0, and take a thread whose id is a process's for that process's main one. */
static void put_place(struct timeline *timeline, const struct lane_slice *slice, int64_t time_ns)
{
	json_write_int(&timeline->json, "pid", slice->process + 1);
	json_write_int(&timeline->json, "tid", timeline->lanes.processes.count + slice->lane + 1);
	json_write_micros(&timeline->json, "ts", time_ns);
}

static void open_event(struct json_writer *json, const char *phase, const char *category,
                       struct slice name)
{
	json_write_object(json, NULL);
	json_write_string(json, "ph", phase);
	json_write_string(json, "cat", category);
	json_write_slice(json, "name", name);
}

static void put_process_name(struct json_writer *json, size_t index,
                             const struct resource *resource)
{
	struct buffer name = { 0 };
	buffer_append(&name, symbol_slice(resource->service));
	if (resource->host)
		buffer_printf(&name, " on %s", resource->host->text);

	open_event(json, "M", "__metadata", slice_of("process_name"));
	json_write_int(json, "pid", index + 1);
	json_write_object(json, "args");
	json_write_slice(json, "name", buffer_slice(&name));
	json_write_object_end(json);
	json_write_object_end(json);
	buffer_free(&name);
}

static void put_attributes(struct json_writer *json, const char *key, struct attributes attributes)
{
	struct attribute map = {
		.type = VALUE_MAP,
		.length = attributes.count,
		.members = attributes.items,
	};
	if (attributes.count)
		json_put_plain(json, key, &map);
}

static void put_args(struct json_writer *json, const struct span *span)
{
	struct export_marks marks = export_marks(span);
	json_write_object(json, "args");
	json_write_string(json, "trace_id",
	                  trace_id_text(span->trace, span->flags & SPAN_WIDE_ID).text);
	json_write_string(json, "span_id", span_id_text(span->id).text);
	if (span->status == SPAN_STATUS_ERROR)
		json_write_bool(json, "error", true);
	for (uint32_t i = 0; i < marks.count; i++)
		json_put_plain(json, marks.items[i].key->text, &marks.items[i]);
	put_attributes(json, "attributes", span->attributes);
	json_write_object_end(json);
}

static void put_slice(struct timeline *timeline, const struct lane_slice *slice)
{
	struct json_writer *json = &timeline->json;
	bool is_instant = slice->span->flags & SPAN_INSTANT;
	open_event(json, is_instant ? "i" : "X", "span", symbol_slice(slice->span->name));
	put_place(timeline, slice, slice->start_ns);
	if (!is_instant)
		json_write_micros(json, "dur", slice->end_ns - slice->start_ns);
	put_args(json, slice->span);
	json_write_object_end(json);
}

/* What is tied to a slice must lie within it, or a viewer would tie it to another. */
static int64_t clamp_into(const struct lane_slice *slice, int64_t time_ns)
{
	return MAX(slice->start_ns, MIN(time_ns, slice->end_ns - 1));
}

static void put_arrow_end(struct timeline *timeline, const char *phase, const struct lane_slice *on,
                          const struct lane_slice *child)
{
	struct json_writer *json = &timeline->json;
	open_event(json, phase, "flow",
	           slice_of(child->span->flags & SPAN_ASYNC ? "async" : "call"));
	put_place(timeline, on, clamp_into(on, child->start_ns));
	json_write_int(json, "id", child - timeline->lanes.slices);
	json_write_string(json, "bp", "e");
	json_write_object_end(json);
}

static void put_logs(struct timeline *timeline, const struct lane_slice *slice)
{
	const struct span_extras *extras = export_extras(slice->span);
	for (uint32_t i = 0; i < extras->event_count; i++) {
		const struct span_event *event = &extras->events[i];
		int64_t time_ns = event->time_ns - export_start_ns(slice->span) + slice->start_ns;
		open_event(&timeline->json, "i", "log", slice_of(event->name ? event->name : ""));
		put_place(timeline, slice, clamp_into(slice, time_ns));
		put_attributes(&timeline->json, "args", event->attributes);
		json_write_object_end(&timeline->json);
	}
}

static void put_span(struct timeline *timeline, const struct lane_slice *slice)
{
	put_slice(timeline, slice);
	if (slice->starts_stack && slice->parent) {
		put_arrow_end(timeline, "s", slice->parent, slice);
		put_arrow_end(timeline, "f", slice, slice);
	}
	put_logs(timeline, slice);
}

void write_perfetto(FILE *out, const struct trace *traces, size_t count)
{
	struct timeline timeline = { .json = { .out = out },
		                     .lanes = lanes_lay_out(traces, count) };
	struct json_writer *json = &timeline.json;
	struct lanes *lanes = &timeline.lanes;

	json_write_object(json, NULL);
	json_write_array(json, "traceEvents");
	for (size_t i = 0; i < lanes->processes.count; i++)
		put_process_name(json, i, lanes->processes.items[i].resource);
	for (size_t i = 0; i < lanes->slice_count; i++)
		put_span(&timeline, &lanes->slices[i]);
	json_write_array_end(json);

	json_write_string(json, "displayTimeUnit", "ns");
	json_write_object(json, "otherData");
	json_put_decimal(json, "origin_unix_ns", lanes->origin_ns);
	json_write_object_end(json);
	json_write_object_end(json);
	json_write_line_end(json);
	lanes_free(lanes);
}
