/* OTLP JSON, and what protobuf's stock JSON mapping makes of the same messages, as Tempo does:
 * base64 ids, enumerations by name, keys in snake case. */
#include "base/base64.h"
#include "formats/json/envelope.h"
#include "formats/readers/json_readers.h"
#include "formats/readers/otlp.h"

#define BASE64_SPAN_ID_LENGTH 12
#define BASE64_TRACE_ID_LENGTH 24

/* A macro, so that the compiler compares against constants. */
#define KEY_IS(member, camel_case, snake_case)                                                     \
	(slice_is((member).key, camel_case) || slice_is((member).key, snake_case))

static bool parse_base64_id(struct slice text, struct trace_id *out)
{
	char bytes[BASE64_TRACE_ID_LENGTH];
	if ((text.length != BASE64_SPAN_ID_LENGTH && text.length != BASE64_TRACE_ID_LENGTH) ||
	    !slice_ends_with(text, "="))
		return false;
	ptrdiff_t length = base64_decode(text, bytes);
	if (length >= 0)
		*out = otlp_id_from_bytes((struct slice){ bytes, length });
	return length >= 0;
}

static struct trace_id read_trace_id(struct json value)
{
	struct trace_id id;
	struct short_text digits;
	struct slice text = json_to_id(value, &digits);
	return parse_base64_id(text, &id) ? id : trace_id_parse(text);
}

static uint64_t read_span_id(struct json value)
{
	struct trace_id id;
	return parse_base64_id(json_text(value), &id) ? id.low : json_to_span_id(value);
}

static struct attribute read_key_value(struct decoder *decoder, struct json pair, int depth);
static struct attribute read_value(struct decoder *decoder, const struct symbol *key,
                                   struct json any, int depth);

static struct attribute read_list(struct decoder *decoder, const struct symbol *key,
                                  struct json list, enum value_type type, int depth)
{
	if (!attributes_may_nest(decoder, depth))
		return (struct attribute){ .key = key };
	size_t mark = attributes_mark(decoder);
	json_for_each(item, json_get(list, "values")) {
		struct attribute member = type == VALUE_MAP
		                                  ? read_key_value(decoder, item, depth + 1)
		                                  : read_value(decoder, NULL, item, depth + 1);
		attributes_push(decoder, member);
	}
	return attributes_take_as(decoder, mark, key, type);
}

static bool is_scalar(struct json value)
{
	return json_type(value) != JSON_OBJECT && json_type(value) != JSON_ARRAY;
}

static struct attribute read_value(struct decoder *decoder, const struct symbol *key,
                                   struct json any, int depth)
{
	if (is_scalar(any))
		return json_to_attribute(decoder, key, any);
	json_for_each_member(member, any) {
		if (json_is_null(member.value))
			continue;
		if (KEY_IS(member, "arrayValue", "array_value"))
			return read_list(decoder, key, member.value, VALUE_ARRAY, depth);
		if (KEY_IS(member, "kvlistValue", "kvlist_value"))
			return read_list(decoder, key, member.value, VALUE_MAP, depth);
		if (!is_scalar(member.value))
			continue;
		if (KEY_IS(member, "stringValue", "string_value"))
			return json_to_attribute(decoder, key, member.value);
		if (KEY_IS(member, "intValue", "int_value"))
			return json_to_int_attribute(decoder, key, member.value);
		if (KEY_IS(member, "boolValue", "bool_value"))
			return json_to_bool_attribute(decoder, key, member.value);
		if (KEY_IS(member, "doubleValue", "double_value"))
			return json_to_double_attribute(decoder, key, member.value);
		if (KEY_IS(member, "bytesValue", "bytes_value"))
			return json_to_bytes_attribute(decoder, key, member.value);
	}
	return (struct attribute){ .key = key };
}

static struct attribute read_key_value(struct decoder *decoder, struct json pair, int depth)
{
	const struct symbol *key = decoder_name(decoder, json_text(json_get(pair, "key")));
	return read_value(decoder, key, json_get(pair, "value"), depth);
}

static void push_attributes(struct decoder *decoder, struct json owner)
{
	json_for_each(pair, json_get(owner, "attributes"))
		attributes_push(decoder, read_key_value(decoder, pair, 0));
}

static struct attributes read_attributes(struct decoder *decoder, struct json owner)
{
	size_t mark = attributes_mark(decoder);
	push_attributes(decoder, owner);
	return attributes_take(decoder, mark);
}

static void read_event(struct decoder *decoder, struct json event)
{
	int64_t time_ns = 0;
	json_for_each_member(member, event) {
		if (KEY_IS(member, "timeUnixNano", "time_unix_nano"))
			time_ns = json_to_time_ns(member.value, 1);
	}
	span_add_event(decoder, time_ns, json_text(json_get(event, "name")),
	               read_attributes(decoder, event));
}

static void read_link(struct decoder *decoder, struct json object)
{
	struct span_link link = { .attributes = read_attributes(decoder, object) };
	json_for_each_member(member, object) {
		if (KEY_IS(member, "traceId", "trace_id"))
			link.trace = read_trace_id(member.value);
		else if (KEY_IS(member, "spanId", "span_id"))
			link.span = read_span_id(member.value);
	}
	span_add_link(decoder, link);
}

/* An enumeration's name, or its number as text. */
static struct slice enum_text(struct json value)
{
	static const char digits[] = "0123456789";
	if (json_type(value) != JSON_INT && json_type(value) != JSON_DOUBLE)
		return json_text(value);

	/* Tools that hold all numbers as doubles write 2.0. */
	double number = json_type(value) == JSON_INT ? (double)json_int(value) : json_double(value);
	bool is_digit = number >= 0 && number <= 9 && number == (int)number;
	return is_digit ? (struct slice){ &digits[(int)number], 1 } : slice_of("");
}

static void read_member(struct decoder *decoder, struct json_member member)
{
	struct span *span = &decoder->span;
	if (KEY_IS(member, "traceId", "trace_id")) {
		span->trace = read_trace_id(member.value);
		span->flags |= json_text(member.value).length > NARROW_ID_DIGITS ? SPAN_WIDE_ID : 0;
	} else if (KEY_IS(member, "spanId", "span_id")) {
		span->id = read_span_id(member.value);
	} else if (KEY_IS(member, "parentSpanId", "parent_span_id")) {
		span->parent_id = read_span_id(member.value);
	} else if (slice_is(member.key, "name")) {
		span->name = decoder_span_name(decoder, json_text(member.value));
	} else if (slice_is(member.key, "kind")) {
		span->kind = span_kind_parse(enum_text(member.value));
	} else if (KEY_IS(member, "traceState", "trace_state")) {
		span_set_trace_state(decoder, json_text(member.value));
	} else if (slice_is(member.key, "status")) {
		span->status = span_status_parse(enum_text(json_get(member.value, "code")));
		span_set_status_message(decoder, json_text(json_get(member.value, "message")));
	} else if (slice_is(member.key, "attributes")) {
		json_for_each(pair, member.value)
			span_add_attribute(decoder, read_key_value(decoder, pair, 0));
	} else if (slice_is(member.key, "events") && decoder->keep_extras) {
		json_for_each(event, member.value)
			read_event(decoder, event);
	} else if (slice_is(member.key, "links") && decoder->keep_extras) {
		json_for_each(link, member.value)
			read_link(decoder, link);
	}
}

static void read_span(struct decoder *decoder, struct json object)
{
	int64_t start_ns = TIME_ABSENT;
	int64_t end_ns = TIME_ABSENT;
	otlp_span_begin(decoder);
	json_for_each_member(member, object) {
		if (KEY_IS(member, "startTimeUnixNano", "start_time_unix_nano"))
			start_ns = json_to_time_ns(member.value, 1);
		else if (KEY_IS(member, "endTimeUnixNano", "end_time_unix_nano"))
			end_ns = json_to_time_ns(member.value, 1);
		else
			read_member(decoder, member);
	}
	otlp_span_finish(decoder, start_ns, end_ns);
}

static void read_resource(struct decoder *decoder, struct json resource)
{
	size_t mark = resource_begin(decoder);
	push_attributes(decoder, resource);
	decoder->resource = resource_finish(decoder, mark, NULL);
}

/* ResourceSpans and ScopeSpans have one shape: a context, and a list of what it holds for. */
static void read_group(struct decoder *decoder, struct json group, enum json_level level,
                       enum record_role context_role, enum record_role item_role)
{
	if (json_type(group) != JSON_OBJECT && !json_is_null(group))
		decoder_warn(decoder, "skipped a group of spans that is not an object");

	struct json context = { 0 };
	json_for_each_member(member, group) {
		if (envelope_is_context(level, member.key))
			context = member.value;
	}
	otlp_json_decode(decoder, context_role, context);

	json_for_each_member(member, group) {
		if (!envelope_inner_level(level, member.key))
			continue;
		if (json_type(member.value) != JSON_ARRAY && !json_is_null(member.value))
			decoder_warn(decoder, "skipped %.*s, which is not an array",
			             SLICE_ARGS(member.key));
		json_for_each(item, member.value)
			otlp_json_decode(decoder, item_role, item);
	}
}

void otlp_json_decode(struct decoder *decoder, enum record_role role, struct json part)
{
	switch (role) {
	case RECORD_RESOURCE_SPANS:
		read_group(decoder, part, LEVEL_RESOURCE_SPANS, RECORD_RESOURCE,
		           RECORD_SCOPE_SPANS);
		break;
	case RECORD_RESOURCE:
		read_resource(decoder, part);
		break;
	case RECORD_SCOPE_SPANS:
		read_group(decoder, part, LEVEL_SCOPE_SPANS, RECORD_SCOPE, RECORD_SPAN);
		break;
	case RECORD_SCOPE:
		otlp_set_scope(decoder, json_text(json_get(part, "name")),
		               json_text(json_get(part, "version")));
		break;
	default:
		read_span(decoder, part);
	}
}
