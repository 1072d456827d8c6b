/* OTLP as JSON lines, one export request a line, in the specification's spelling: hex ids, numeric
 * enumerations, 64-bit integers as strings. */
#include "formats/write.h"
#include "formats/writers/export.h"
#include "formats/writers/json_values.h"
#include "formats/writers/otlp_batches.h"
#include "formats/writers/writers.h"

static void put_attribute(struct json_writer *json, const struct attribute *attribute);

static void put_members(struct json_writer *json, const char *key, const struct attribute *value)
{
	json_write_object(json, key);
	json_write_array(json, "values");
	for (uint32_t i = 0; i < value->length; i++)
		put_attribute(json, &value->members[i]);
	json_write_array_end(json);
	json_write_object_end(json);
}

static void put_value(struct json_writer *json, const char *key, const struct attribute *value)
{
	json_write_object(json, key);
	switch (value->type) {
	case VALUE_EMPTY:
		break;
	case VALUE_STRING:
		json_put_plain(json, "stringValue", value);
		break;
	case VALUE_BOOL:
		json_put_plain(json, "boolValue", value);
		break;
	case VALUE_INT:
		json_put_decimal(json, "intValue", value->integer);
		break;
	case VALUE_DOUBLE:
		json_put_plain(json, "doubleValue", value);
		break;
	case VALUE_BYTES:
		json_put_plain(json, "bytesValue", value);
		break;
	case VALUE_ARRAY:
		put_members(json, "arrayValue", value);
		break;
	case VALUE_MAP:
		put_members(json, "kvlistValue", value);
		break;
	}
	json_write_object_end(json);
}

/* A KeyValue, or the bare value of an array's member. */
static void put_attribute(struct json_writer *json, const struct attribute *attribute)
{
	if (!attribute->key) {
		put_value(json, NULL, attribute);
		return;
	}
	json_write_object(json, NULL);
	json_write_slice(json, "key", symbol_slice(attribute->key));
	put_value(json, "value", attribute);
	json_write_object_end(json);
}

static void put_attributes(struct json_writer *json, struct attributes first,
                           struct attributes second)
{
	if (!first.count && !second.count)
		return;
	json_write_array(json, "attributes");
	for (uint32_t i = 0; i < first.count; i++)
		put_attribute(json, &first.items[i]);
	for (uint32_t i = 0; i < second.count; i++)
		put_attribute(json, &second.items[i]);
	json_write_array_end(json);
}

static void put_ids(struct json_writer *json, struct trace_id trace, uint64_t span)
{
	json_write_string(json, "traceId", export_trace_id(trace, true).text);
	json_write_string(json, "spanId", export_span_id(span).text);
}

static void put_events(struct json_writer *json, const struct span_extras *extras)
{
	json_write_array(json, "events");
	for (uint32_t i = 0; i < extras->event_count; i++) {
		const struct span_event *event = &extras->events[i];
		json_write_object(json, NULL);
		json_put_decimal(json, "timeUnixNano", event->time_ns);
		json_write_string(json, "name", event->name ? event->name : "");
		put_attributes(json, event->attributes, (struct attributes){ 0 });
		json_write_object_end(json);
	}
	json_write_array_end(json);
}

static void put_links(struct json_writer *json, const struct span_extras *extras)
{
	json_write_array(json, "links");
	for (uint32_t i = 0; i < extras->link_count; i++) {
		const struct span_link *link = &extras->links[i];
		json_write_object(json, NULL);
		put_ids(json, link->trace, link->span);
		put_attributes(json, link->attributes, (struct attributes){ 0 });
		json_write_object_end(json);
	}
	json_write_array_end(json);
}

static void put_status(struct json_writer *json, enum span_status status, const char *message)
{
	json_write_object(json, "status");
	if (message)
		json_write_string(json, "message", message);
	json_write_int(json, "code", status);
	json_write_object_end(json);
}

static void put_span(struct json_writer *json, const struct span *span)
{
	const struct span_extras *extras = export_extras(span);
	struct export_marks marks = export_marks(span);

	json_write_object(json, NULL);
	put_ids(json, span->trace, span->id);
	if (extras->trace_state)
		json_write_string(json, "traceState", extras->trace_state);
	if (span->parent_id)
		json_write_string(json, "parentSpanId", export_span_id(span->parent_id).text);
	json_write_slice(json, "name", symbol_slice(span->name));
	json_write_int(json, "kind", span->kind);
	json_put_decimal(json, "startTimeUnixNano", export_start_ns(span));
	json_put_decimal(json, "endTimeUnixNano", export_end_ns(span));
	put_attributes(json, span->attributes, (struct attributes){ marks.items, marks.count });
	if (extras->event_count)
		put_events(json, extras);
	if (extras->link_count)
		put_links(json, extras);
	if (span->status || extras->status_message)
		put_status(json, span->status, extras->status_message);
	json_write_object_end(json);
}

static void put_scope_spans(struct json_writer *json, const struct otlp_group *group)
{
	const struct span_extras *extras = export_extras(group->spans[0]);
	json_write_object(json, NULL);
	json_write_object(json, "scope");
	if (extras->scope_name)
		json_write_slice(json, "name", symbol_slice(extras->scope_name));
	if (extras->scope_version)
		json_write_slice(json, "version", symbol_slice(extras->scope_version));
	json_write_object_end(json);

	json_write_array(json, "spans");
	for (size_t i = 0; i < group->count; i++)
		put_span(json, group->spans[i]);
	json_write_array_end(json);
	json_write_object_end(json);
}

static void put_resource_spans(struct json_writer *json, const struct otlp_group *group)
{
	const struct resource *resource = group->spans[0]->resource;
	struct attribute service = export_service_name(resource);
	json_write_object(json, NULL);
	json_write_object(json, "resource");
	put_attributes(json, (struct attributes){ &service, 1 }, resource->attributes);
	json_write_object_end(json);

	json_write_array(json, "scopeSpans");
	put_scope_spans(json, group);
	json_write_array_end(json);
	json_write_object_end(json);
}

void write_otlp_json(FILE *out, const struct trace *traces, size_t count)
{
	struct json_writer json = { .out = out };
	struct otlp_batches batches = { .traces = traces, .trace_count = count };
	while (otlp_batches_next(&batches)) {
		json_write_object(&json, NULL);
		json_write_array(&json, "resourceSpans");
		vec_for_each(group, &batches.groups)
			put_resource_spans(&json, group);
		json_write_array_end(&json);
		json_write_object_end(&json);
		json_write_line_end(&json);
	}
	otlp_batches_free(&batches);
}

void write_otlp_json_document(FILE *out, const struct trace *traces, size_t count)
{
	struct json_writer json = { .out = out };
	struct otlp_batches batches = { .traces = traces, .trace_count = count };
	json_write_object(&json, NULL);
	json_write_array(&json, "resourceSpans");
	while (otlp_batches_next(&batches)) {
		vec_for_each(group, &batches.groups)
			put_resource_spans(&json, group);
	}
	json_write_array_end(&json);
	json_write_object_end(&json);
	json_write_line_end(&json);
	otlp_batches_free(&batches);
}
