/* The JSON of Jaeger's query API, which its UI also opens as a file. What OpenTelemetry has fields
 * for travels in the tags that Jaeger itself uses for it. */
#include "base/map.h"
#include "base/units.h"
#include "base/vec.h"
#include "formats/writers/export.h"
#include "formats/writers/json_values.h"
#include "formats/writers/writers.h"

/* The processes of one trace, in order of first use. */
struct processes {
	VEC(const struct resource *) resources;
	struct map numbers;
};

static struct short_text process_id(struct processes *processes, const struct resource *resource)
{
	size_t fresh = processes->resources.count;
	uint32_t number = map_get_or_add(&processes->numbers, (uintptr_t)resource, 0, fresh);
	if (number == fresh)
		vec_push(&processes->resources, resource);
	struct short_text id;
	snprintf(id.text, sizeof(id.text), "p%u", number + 1);
	return id;
}

/* Tags are flat, so an array or a map becomes a string of JSON. */
static void put_nested_value(struct json_writer *json, const struct attribute *value)
{
	struct buffer text = { 0 };
	struct json_writer inner = { .out = buffer_open(&text) };
	json_put_plain(&inner, NULL, value);
	fclose(inner.out);
	json_write_slice(json, "value", buffer_slice(&text));
	buffer_free(&text);
}

static void put_tag(struct json_writer *json, const struct attribute *tag)
{
	static const char *const types[] = {
		[VALUE_EMPTY] = "string", [VALUE_STRING] = "string",  [VALUE_BOOL] = "bool",
		[VALUE_INT] = "int64",    [VALUE_DOUBLE] = "float64", [VALUE_BYTES] = "binary",
		[VALUE_ARRAY] = "string", [VALUE_MAP] = "string",
	};
	json_write_object(json, NULL);
	json_write_slice(json, "key", symbol_slice(tag->key));
	json_write_string(json, "type", types[tag->type]);
	if (tag->type == VALUE_EMPTY)
		json_write_string(json, "value", "");
	else if (tag->type == VALUE_ARRAY || tag->type == VALUE_MAP)
		put_nested_value(json, tag);
	else
		json_put_plain(json, "value", tag);
	json_write_object_end(json);
}

static void put_tags(struct json_writer *json, struct attributes tags)
{
	for (uint32_t i = 0; i < tags.count; i++)
		put_tag(json, &tags.items[i]);
}

/* Unless there is no text, or one of `others` already has this key. */
static void put_text_tag(struct json_writer *json, struct attributes others,
                         const struct symbol *key, const char *text)
{
	if (!text || !*text || attributes_find(others, key))
		return;
	struct attribute tag = attribute_borrowed(key, slice_of(text));
	put_tag(json, &tag);
}

static const char *text_of(const struct symbol *symbol)
{
	return symbol ? symbol->text : NULL;
}

static void put_span_tags(struct json_writer *json, const struct span *span)
{
	static const char *const statuses[] = {
		[SPAN_STATUS_OK] = "OK", [SPAN_STATUS_ERROR] = "ERROR"
	};
	const struct span_extras *extras = export_extras(span);
	struct attributes own = span->attributes;
	struct attribute error = attribute_bool(SYMBOL("error"), true);
	struct export_marks marks = export_marks(span);

	json_write_array(json, "tags");
	put_tags(json, own);
	put_tags(json, (struct attributes){ marks.items, marks.count });
	if (span->status == SPAN_STATUS_ERROR && !attributes_find(own, error.key))
		put_tag(json, &error);
	put_text_tag(json, own, SYMBOL("span.kind"), span_kind_names[span->kind]);
	put_text_tag(json, own, SYMBOL("otel.status_code"), statuses[span->status]);
	put_text_tag(json, own, SYMBOL("otel.status_description"), extras->status_message);
	put_text_tag(json, own, SYMBOL("otel.scope.name"), text_of(extras->scope_name));
	put_text_tag(json, own, SYMBOL("otel.scope.version"), text_of(extras->scope_version));
	put_text_tag(json, own, SYMBOL("w3c.tracestate"), extras->trace_state);
	json_write_array_end(json);
}

static void put_ids(struct json_writer *json, struct trace_id trace, uint64_t span, bool wide)
{
	json_write_string(json, "traceID", export_trace_id(trace, wide).text);
	json_write_string(json, "spanID", export_span_id(span).text);
}

static void put_reference(struct json_writer *json, const char *type, struct span_link to,
                          bool wide)
{
	json_write_object(json, NULL);
	json_write_string(json, "refType", type);
	put_ids(json, to.trace, to.span, wide);
	json_write_object_end(json);
}

/* The parent comes first, which is what tells it from a link when both are FOLLOWS_FROM. */
static void put_references(struct json_writer *json, const struct span *span, bool wide)
{
	const struct span_extras *extras = export_extras(span);
	struct span_link parent = { .trace = span->trace, .span = span->parent_id };
	json_write_array(json, "references");
	if (parent.span)
		put_reference(json, export_is_async(span) ? "FOLLOWS_FROM" : "CHILD_OF", parent,
		              wide);
	for (uint32_t i = 0; i < extras->link_count; i++)
		put_reference(json, "FOLLOWS_FROM", extras->links[i], wide);
	json_write_array_end(json);
}

static void put_logs(struct json_writer *json, const struct span_extras *extras)
{
	json_write_array(json, "logs");
	for (uint32_t i = 0; i < extras->event_count; i++) {
		const struct span_event *event = &extras->events[i];
		json_write_object(json, NULL);
		json_write_int(json, "timestamp", event->time_ns / NS_PER_US);
		json_write_array(json, "fields");
		put_text_tag(json, event->attributes, SYMBOL("event"), event->name);
		put_tags(json, event->attributes);
		json_write_array_end(json);
		json_write_object_end(json);
	}
	json_write_array_end(json);
}

static void put_span(struct json_writer *json, const struct span *span, bool wide,
                     struct processes *processes)
{
	/* Both ends round down, not the duration, so spans that touched do not come to overlap. */
	int64_t start_us = export_start_ns(span) / NS_PER_US;
	int64_t end_us = export_end_ns(span) / NS_PER_US;

	json_write_object(json, NULL);
	put_ids(json, span->trace, span->id, wide);
	json_write_slice(json, "operationName", symbol_slice(span->name));
	put_references(json, span, wide);
	json_write_int(json, "startTime", start_us);
	json_write_int(json, "duration", end_us - start_us);
	put_span_tags(json, span);
	put_logs(json, export_extras(span));
	json_write_string(json, "processID", process_id(processes, span->resource).text);
	json_write_object_end(json);
}

static void put_processes(struct json_writer *json, struct processes *processes)
{
	json_write_object(json, "processes");
	for (size_t i = 0; i < processes->resources.count; i++) {
		const struct resource *resource = processes->resources.items[i];
		json_write_object(json, process_id(processes, resource).text);
		json_write_slice(json, "serviceName", symbol_slice(resource->service));
		json_write_array(json, "tags");
		put_tags(json, resource->attributes);
		json_write_array_end(json);
		json_write_object_end(json);
	}
	json_write_object_end(json);
}

static void put_trace(struct json_writer *json, const struct trace *trace)
{
	struct processes processes = { 0 };
	bool wide = trace->spans[0].flags & SPAN_WIDE_ID;
	json_write_object(json, NULL);
	json_write_string(json, "traceID", export_trace_id(trace->spans[0].trace, wide).text);
	json_write_array(json, "spans");
	for (uint32_t i = 0; i < trace->span_count; i++) {
		if (!(trace->spans[i].flags & SPAN_SYNTHETIC))
			put_span(json, &trace->spans[i], wide, &processes);
	}
	json_write_array_end(json);
	put_processes(json, &processes);
	json_write_object_end(json);
	vec_free(&processes.resources);
	map_free(&processes.numbers);
}

void write_jaeger(FILE *out, const struct trace *traces, size_t count)
{
	struct json_writer json = { .out = out };
	json_write_object(&json, NULL);
	json_write_array(&json, "data");
	for (size_t i = 0; i < count; i++)
		put_trace(&json, &traces[i]);
	json_write_array_end(&json);
	json_write_object_end(&json);
	json_write_line_end(&json);
}
