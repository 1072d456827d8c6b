/* OTLP as one protobuf TracesData, which has the same bytes as an export request. */
#include <endian.h>

#include "formats/writers/export.h"
#include "formats/writers/otlp_batches.h"
#include "formats/writers/proto_writer.h"
#include "formats/writers/writers.h"

/* Field numbers of opentelemetry-proto, by message. */
enum {
	TRACES_RESOURCE_SPANS = 1
};
enum {
	RESOURCE_SPANS_RESOURCE = 1,
	RESOURCE_SPANS_SCOPE_SPANS
};
enum {
	RESOURCE_ATTRIBUTES = 1
};
enum {
	SCOPE_SPANS_SCOPE = 1,
	SCOPE_SPANS_SPANS
};
enum {
	SCOPE_NAME = 1,
	SCOPE_VERSION
};
enum {
	SPAN_TRACE_ID = 1,
	SPAN_SPAN_ID,
	SPAN_TRACE_STATE,
	SPAN_PARENT_ID,
	SPAN_NAME,
	SPAN_KIND,
	SPAN_START_TIME,
	SPAN_END_TIME,
	SPAN_ATTRIBUTES,
	SPAN_EVENTS = 11,
	SPAN_LINKS = 13,
	SPAN_STATUS = 15
};
enum {
	EVENT_TIME = 1,
	EVENT_NAME,
	EVENT_ATTRIBUTES
};
enum {
	LINK_TRACE_ID = 1,
	LINK_SPAN_ID,
	LINK_ATTRIBUTES = 4
};
enum {
	STATUS_MESSAGE = 2,
	STATUS_CODE
};
enum {
	PAIR_KEY = 1,
	PAIR_VALUE
};
enum {
	ANY_STRING = 1,
	ANY_BOOL,
	ANY_INT,
	ANY_DOUBLE,
	ANY_ARRAY,
	ANY_KVLIST,
	ANY_BYTES
};
enum {
	LIST_VALUES = 1
};

static void put_attributes(struct buffer *out, uint32_t field, struct attributes attributes);

static void put_members(struct buffer *out, uint32_t field, const struct attribute *value)
{
	size_t list = proto_open(out, field);
	put_attributes(out, LIST_VALUES, (struct attributes){ value->members, value->length });
	proto_close(out, list);
}

static uint64_t bits_of(double real)
{
	uint64_t bits = 0;
	memcpy(&bits, &real, sizeof(bits));
	return bits;
}

static void put_value(struct buffer *out, uint32_t field, const struct attribute *value)
{
	size_t message = proto_open(out, field);
	switch (value->type) {
	case VALUE_EMPTY:
		break;
	case VALUE_STRING:
		proto_put_bytes(out, ANY_STRING, attribute_slice(value));
		break;
	case VALUE_BOOL:
		proto_put_varint(out, ANY_BOOL, value->boolean);
		break;
	case VALUE_INT:
		proto_put_varint(out, ANY_INT, value->integer);
		break;
	case VALUE_DOUBLE:
		proto_put_fixed64(out, ANY_DOUBLE, bits_of(value->real));
		break;
	case VALUE_BYTES:
		proto_put_bytes(out, ANY_BYTES, (struct slice){ value->text, value->length });
		break;
	case VALUE_ARRAY:
		put_members(out, ANY_ARRAY, value);
		break;
	case VALUE_MAP:
		put_members(out, ANY_KVLIST, value);
		break;
	}
	proto_close(out, message);
}

/* KeyValues, or the bare values of an array. */
static void put_attributes(struct buffer *out, uint32_t field, struct attributes attributes)
{
	for (uint32_t i = 0; i < attributes.count; i++) {
		const struct attribute *attribute = &attributes.items[i];
		if (!attribute->key) {
			put_value(out, field, attribute);
			continue;
		}
		size_t message = proto_open(out, field);
		proto_put_bytes(out, PAIR_KEY, symbol_slice(attribute->key));
		put_value(out, PAIR_VALUE, attribute);
		proto_close(out, message);
	}
}

static void put_text(struct buffer *out, uint32_t field, const char *text)
{
	if (text)
		proto_put_bytes(out, field, slice_of(text));
}

static void put_trace_id(struct buffer *out, uint32_t field, struct trace_id id)
{
	uint64_t big[] = { htobe64(id.high), htobe64(id.low) };
	proto_put_bytes(out, field, (struct slice){ (const char *)big, sizeof(big) });
}

static void put_span_id(struct buffer *out, uint32_t field, uint64_t id)
{
	uint64_t big = htobe64(id);
	proto_put_bytes(out, field, (struct slice){ (const char *)&big, sizeof(big) });
}

static void put_event(struct buffer *out, const struct span_event *event)
{
	size_t message = proto_open(out, SPAN_EVENTS);
	proto_put_fixed64(out, EVENT_TIME, event->time_ns);
	put_text(out, EVENT_NAME, event->name);
	put_attributes(out, EVENT_ATTRIBUTES, event->attributes);
	proto_close(out, message);
}

static void put_link(struct buffer *out, const struct span_link *link)
{
	size_t message = proto_open(out, SPAN_LINKS);
	put_trace_id(out, LINK_TRACE_ID, link->trace);
	put_span_id(out, LINK_SPAN_ID, link->span);
	put_attributes(out, LINK_ATTRIBUTES, link->attributes);
	proto_close(out, message);
}

static void put_status(struct buffer *out, enum span_status status, const char *text)
{
	size_t message = proto_open(out, SPAN_STATUS);
	put_text(out, STATUS_MESSAGE, text);
	proto_put_varint(out, STATUS_CODE, status);
	proto_close(out, message);
}

static void put_span(struct buffer *out, const struct span *span)
{
	const struct span_extras *extras = export_extras(span);
	struct export_marks marks = export_marks(span);

	size_t message = proto_open(out, SCOPE_SPANS_SPANS);
	put_trace_id(out, SPAN_TRACE_ID, span->trace);
	put_span_id(out, SPAN_SPAN_ID, span->id);
	put_text(out, SPAN_TRACE_STATE, extras->trace_state);
	if (span->parent_id)
		put_span_id(out, SPAN_PARENT_ID, span->parent_id);
	proto_put_bytes(out, SPAN_NAME, symbol_slice(span->name));
	proto_put_varint(out, SPAN_KIND, span->kind);
	proto_put_fixed64(out, SPAN_START_TIME, export_start_ns(span));
	proto_put_fixed64(out, SPAN_END_TIME, export_end_ns(span));
	put_attributes(out, SPAN_ATTRIBUTES, span->attributes);
	put_attributes(out, SPAN_ATTRIBUTES, (struct attributes){ marks.items, marks.count });
	for (uint32_t i = 0; i < extras->event_count; i++)
		put_event(out, &extras->events[i]);
	for (uint32_t i = 0; i < extras->link_count; i++)
		put_link(out, &extras->links[i]);
	if (span->status || extras->status_message)
		put_status(out, span->status, extras->status_message);
	proto_close(out, message);
}

static void put_resource(struct buffer *out, const struct resource *resource)
{
	struct attribute service = export_service_name(resource);
	size_t message = proto_open(out, RESOURCE_SPANS_RESOURCE);
	put_attributes(out, RESOURCE_ATTRIBUTES, (struct attributes){ &service, 1 });
	put_attributes(out, RESOURCE_ATTRIBUTES, resource->attributes);
	proto_close(out, message);
}

static void put_scope(struct buffer *out, const struct span_extras *extras)
{
	size_t message = proto_open(out, SCOPE_SPANS_SCOPE);
	if (extras->scope_name)
		proto_put_bytes(out, SCOPE_NAME, symbol_slice(extras->scope_name));
	if (extras->scope_version)
		proto_put_bytes(out, SCOPE_VERSION, symbol_slice(extras->scope_version));
	proto_close(out, message);
}

static void put_group(struct buffer *out, const struct otlp_group *group)
{
	size_t resource_spans = proto_open(out, TRACES_RESOURCE_SPANS);
	put_resource(out, group->spans[0]->resource);

	size_t scope_spans = proto_open(out, RESOURCE_SPANS_SCOPE_SPANS);
	put_scope(out, export_extras(group->spans[0]));
	for (size_t i = 0; i < group->count; i++)
		put_span(out, group->spans[i]);
	proto_close(out, scope_spans);
	proto_close(out, resource_spans);
}

/* Messages laid end to end merge into one, so each batch can go out as soon as it is encoded. */
void write_otlp_proto(FILE *out, const struct trace *traces, size_t count)
{
	struct buffer bytes = { 0 };
	struct otlp_batches batches = { .traces = traces, .trace_count = count };
	while (otlp_batches_next(&batches)) {
		buffer_clear(&bytes);
		vec_for_each(group, &batches.groups)
			put_group(&bytes, group);
		fwrite(bytes.data, 1, bytes.length, out);
	}
	otlp_batches_free(&batches);
	buffer_free(&bytes);
}
