#include "formats/readers/otlp_protobuf.h"

#include "formats/readers/otlp.h"

#define TRACE_ID_BYTES 16
#define SPAN_ID_BYTES 8

enum {
	TAG_RESOURCE_ATTRIBUTE = WIRE_TAG(1, WIRE_BYTES),
	TAG_SCOPE_NAME = WIRE_TAG(1, WIRE_BYTES),
	TAG_SCOPE_VERSION = WIRE_TAG(2, WIRE_BYTES),

	TAG_SPAN_TRACE_ID = WIRE_TAG(1, WIRE_BYTES),
	TAG_SPAN_ID = WIRE_TAG(2, WIRE_BYTES),
	TAG_SPAN_TRACE_STATE = WIRE_TAG(3, WIRE_BYTES),
	TAG_SPAN_PARENT_ID = WIRE_TAG(4, WIRE_BYTES),
	TAG_SPAN_NAME = WIRE_TAG(5, WIRE_BYTES),
	TAG_SPAN_KIND = WIRE_TAG(6, WIRE_VARINT),
	TAG_SPAN_START = WIRE_TAG(7, WIRE_FIXED64),
	TAG_SPAN_END = WIRE_TAG(8, WIRE_FIXED64),
	TAG_SPAN_ATTRIBUTE = WIRE_TAG(9, WIRE_BYTES),
	TAG_SPAN_EVENT = WIRE_TAG(11, WIRE_BYTES),
	TAG_SPAN_LINK = WIRE_TAG(13, WIRE_BYTES),
	TAG_SPAN_STATUS = WIRE_TAG(15, WIRE_BYTES),

	TAG_EVENT_TIME = WIRE_TAG(1, WIRE_FIXED64),
	TAG_EVENT_NAME = WIRE_TAG(2, WIRE_BYTES),
	TAG_EVENT_ATTRIBUTE = WIRE_TAG(3, WIRE_BYTES),
	TAG_LINK_TRACE_ID = WIRE_TAG(1, WIRE_BYTES),
	TAG_LINK_SPAN_ID = WIRE_TAG(2, WIRE_BYTES),
	TAG_LINK_ATTRIBUTE = WIRE_TAG(4, WIRE_BYTES),
	TAG_STATUS_MESSAGE = WIRE_TAG(2, WIRE_BYTES),
	TAG_STATUS_CODE = WIRE_TAG(3, WIRE_VARINT),

	TAG_PAIR_KEY = WIRE_TAG(1, WIRE_BYTES),
	TAG_PAIR_VALUE = WIRE_TAG(2, WIRE_BYTES),
	TAG_VALUE_STRING = WIRE_TAG(1, WIRE_BYTES),
	TAG_VALUE_BOOL = WIRE_TAG(2, WIRE_VARINT),
	TAG_VALUE_INT = WIRE_TAG(3, WIRE_VARINT),
	TAG_VALUE_DOUBLE = WIRE_TAG(4, WIRE_FIXED64),
	TAG_VALUE_ARRAY = WIRE_TAG(5, WIRE_BYTES),
	TAG_VALUE_MAP = WIRE_TAG(6, WIRE_BYTES),
	TAG_VALUE_BYTES = WIRE_TAG(7, WIRE_BYTES),
	TAG_LIST_ITEM = WIRE_TAG(1, WIRE_BYTES),
};

/* wire_take_field(), with a warning where the message is malformed. */
static inline bool next_field(struct decoder *decoder, struct slice *rest, struct wire_field *field)
{
	if (!rest->length)
		return false;
	if (wire_take_field(rest, field))
		return true;
	decoder_warn(decoder, "skipped %zu bytes of malformed protobuf", rest->length);
	return false;
}

static struct attribute read_pair(struct decoder *decoder, struct slice message, int depth);
static struct attribute read_value(struct decoder *decoder, const struct symbol *key,
                                   struct slice message, int depth);

static struct attribute read_list(struct decoder *decoder, const struct symbol *key,
                                  struct slice message, enum value_type type, int depth)
{
	if (!attributes_may_nest(decoder, depth))
		return (struct attribute){ .key = key };
	size_t mark = attributes_mark(decoder);
	for (struct wire_field field; next_field(decoder, &message, &field);) {
		if (field.tag != TAG_LIST_ITEM)
			continue;
		struct attribute member =
			type == VALUE_MAP ? read_pair(decoder, field.bytes, depth + 1)
					  : read_value(decoder, NULL, field.bytes, depth + 1);
		attributes_push(decoder, member);
	}
	return attributes_take_as(decoder, mark, key, type);
}

static struct attribute read_value(struct decoder *decoder, const struct symbol *key,
                                   struct slice message, int depth)
{
	struct arena *arena = decoder_arena(decoder);
	struct attribute value = { .key = key };
	for (struct wire_field field; next_field(decoder, &message, &field);) {
		switch (field.tag) {
		case TAG_VALUE_STRING:
			value = attribute_string(arena, key,
			                         decoder_check_text(decoder, field.bytes));
			break;
		case TAG_VALUE_BOOL:
			value = attribute_bool(key, field.value);
			break;
		case TAG_VALUE_INT:
			value = attribute_int(key, (int64_t)field.value);
			break;
		case TAG_VALUE_DOUBLE:
			value = attribute_double(key, 0);
			memcpy(&value.real, &field.value, sizeof(value.real));
			break;
		case TAG_VALUE_ARRAY:
			value = read_list(decoder, key, field.bytes, VALUE_ARRAY, depth);
			break;
		case TAG_VALUE_MAP:
			value = read_list(decoder, key, field.bytes, VALUE_MAP, depth);
			break;
		case TAG_VALUE_BYTES:
			value.type = VALUE_BYTES;
			value.length = field.bytes.length;
			value.text = arena_string(arena, field.bytes);
			break;
		}
	}
	return value;
}

static struct attribute read_pair(struct decoder *decoder, struct slice message, int depth)
{
	struct slice key = slice_of("");
	struct slice value = key;
	for (struct wire_field field; next_field(decoder, &message, &field);) {
		if (field.tag == TAG_PAIR_KEY)
			key = decoder_check_text(decoder, field.bytes);
		else if (field.tag == TAG_PAIR_VALUE)
			value = field.bytes;
	}
	return read_value(decoder, decoder_name(decoder, key), value, depth);
}

static void push_attributes(struct decoder *decoder, struct slice message, uint64_t tag)
{
	for (struct wire_field field; next_field(decoder, &message, &field);) {
		if (field.tag == tag)
			attributes_push(decoder, read_pair(decoder, field.bytes, 0));
	}
}

static struct attributes read_attributes(struct decoder *decoder, struct slice message,
                                         uint64_t tag)
{
	size_t mark = attributes_mark(decoder);
	push_attributes(decoder, message, tag);
	return attributes_take(decoder, mark);
}

static void read_event(struct decoder *decoder, struct slice message)
{
	span_add_event(decoder, (int64_t)wire_find_field(message, TAG_EVENT_TIME).value,
	               wire_find_field(message, TAG_EVENT_NAME).bytes,
	               read_attributes(decoder, message, TAG_EVENT_ATTRIBUTE));
}

static void read_link(struct decoder *decoder, struct slice message)
{
	struct span_link link = {
		.trace = otlp_id_from_bytes(wire_find_field(message, TAG_LINK_TRACE_ID).bytes),
		.span = otlp_id_from_bytes(wire_find_field(message, TAG_LINK_SPAN_ID).bytes).low,
		.attributes = read_attributes(decoder, message, TAG_LINK_ATTRIBUTE),
	};
	span_add_link(decoder, link);
}

static void read_status(struct decoder *decoder, struct slice message)
{
	for (struct wire_field field; next_field(decoder, &message, &field);) {
		if (field.tag == TAG_STATUS_MESSAGE)
			span_set_status_message(decoder, field.bytes);
		else if (field.tag == TAG_STATUS_CODE && field.value <= SPAN_STATUS_ERROR)
			decoder->span.status = field.value;
	}
}

static void read_span_field(struct decoder *decoder, const struct wire_field *field)
{
	struct span *span = &decoder->span;
	switch (field->tag) {
	case TAG_SPAN_TRACE_ID:
		span->trace = otlp_id_from_bytes(field->bytes);
		span->flags |= field->bytes.length > SPAN_ID_BYTES ? SPAN_WIDE_ID : 0;
		break;
	case TAG_SPAN_ID:
		span->id = otlp_id_from_bytes(field->bytes).low;
		break;
	case TAG_SPAN_PARENT_ID:
		span->parent_id = otlp_id_from_bytes(field->bytes).low;
		break;
	case TAG_SPAN_TRACE_STATE:
		span_set_trace_state(decoder, field->bytes);
		break;
	case TAG_SPAN_NAME:
		span->name = decoder_span_name(decoder, decoder_check_text(decoder, field->bytes));
		break;
	case TAG_SPAN_KIND:
		span->kind = field->value <= SPAN_KIND_CONSUMER ? field->value : 0;
		break;
	case TAG_SPAN_ATTRIBUTE:
		span_add_attribute(decoder, read_pair(decoder, field->bytes, 0));
		break;
	case TAG_SPAN_STATUS:
		read_status(decoder, field->bytes);
		break;
	case TAG_SPAN_EVENT:
		if (decoder->keep_extras)
			read_event(decoder, field->bytes);
		break;
	case TAG_SPAN_LINK:
		if (decoder->keep_extras)
			read_link(decoder, field->bytes);
		break;
	}
}

/* Metrics and logs are wrapped just as spans are, and nothing says which a message is. Only a span
 * has a start time, or two ids, in these places. */
static bool is_span(struct slice message)
{
	bool has_trace = false;
	for (struct wire_field field; wire_take_field(&message, &field);) {
		if (field.tag == TAG_SPAN_START ||
		    (has_trace && field.tag == TAG_SPAN_ID && field.value == SPAN_ID_BYTES))
			return true;
		has_trace |= field.tag == TAG_SPAN_TRACE_ID && field.value == TRACE_ID_BYTES;
	}
	return message.length; /* a malformed one, which reading it will report */
}

static void read_span(struct decoder *decoder, struct slice message)
{
	if (!is_span(message)) {
		decoder_note_foreign(decoder, "OTLP metrics or logs, or other protobuf");
		return;
	}

	int64_t start_ns = 0;
	int64_t end_ns = 0;
	otlp_span_begin(decoder);
	for (struct wire_field field; wire_take_field(&message, &field);) {
		if (field.tag == TAG_SPAN_START)
			start_ns = (int64_t)MIN(field.value, TIME_INVALID);
		else if (field.tag == TAG_SPAN_END)
			end_ns = (int64_t)MIN(field.value, TIME_INVALID);
		else
			read_span_field(decoder, &field);
	}
	if (message.length) {
		decoder_warn(decoder, "skipped a span that is malformed protobuf");
		decoder->out->skipped_spans++;
		return;
	}
	otlp_span_finish(decoder, start_ns, end_ns);
}

static void read_scope(struct decoder *decoder, struct slice message)
{
	otlp_set_scope(decoder, wire_find_field(message, TAG_SCOPE_NAME).bytes,
	               wire_find_field(message, TAG_SCOPE_VERSION).bytes);
}

static void read_scope_spans(struct decoder *decoder, struct slice message)
{
	read_scope(decoder, wire_find_field(message, TAG_GROUP_CONTEXT).bytes);
	for (struct wire_field field; next_field(decoder, &message, &field);) {
		if (field.tag == TAG_GROUP_ITEM)
			read_span(decoder, field.bytes);
	}
}

static void read_resource_spans(struct decoder *decoder, struct slice message)
{
	/* The resource may follow its spans, and may come in several parts. */
	uint64_t item_tag = TAG_GROUP_LEGACY_ITEM;
	size_t mark = resource_begin(decoder);
	struct slice rest = message;
	for (struct wire_field field; next_field(decoder, &rest, &field);) {
		if (field.tag == TAG_GROUP_CONTEXT)
			push_attributes(decoder, field.bytes, TAG_RESOURCE_ATTRIBUTE);
		else if (field.tag == TAG_GROUP_ITEM)
			item_tag = TAG_GROUP_ITEM;
	}
	decoder->resource = resource_finish(decoder, mark, NULL);

	for (struct wire_field field; wire_take_field(&message, &field);) {
		if (field.tag == item_tag)
			read_scope_spans(decoder, field.bytes);
	}
}

static void read_resource(struct decoder *decoder, struct slice message)
{
	size_t mark = resource_begin(decoder);
	push_attributes(decoder, message, TAG_RESOURCE_ATTRIBUTE);
	decoder->resource = resource_finish(decoder, mark, NULL);
}

void otlp_protobuf_decode(struct decoder *decoder, enum record_role role, struct slice message)
{
	static void (*const readers[])(struct decoder *, struct slice) = {
		[RECORD_RESOURCE_SPANS] = read_resource_spans,
		[RECORD_RESOURCE] = read_resource,
		[RECORD_SCOPE_SPANS] = read_scope_spans,
		[RECORD_SCOPE] = read_scope,
		[RECORD_SPAN] = read_span,
	};
	readers[role](decoder, message);
}
