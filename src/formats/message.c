#include "formats/message.h"

#include "formats/json/envelope.h"
#include "formats/readers/json_readers.h"
#include "formats/readers/otlp_protobuf.h"
#include "formats/readers/zipkin_protobuf.h"

/* In both formats the message is a list, in field 1. */
static int decode_protobuf(struct decoder *decoder, bool is_zipkin, struct slice bytes,
                           struct error *err)
{
	struct slice rest = bytes;
	for (struct wire_field field; rest.length;) {
		decoder->position.byte = bytes.length - rest.length;
		if (!wire_take_field(&rest, &field) ||
		    (field.tag == TAG_RESOURCE_SPANS && !wire_is_message(field.bytes)))
			return error_set(err, -EINVAL, "%s: not valid protobuf",
			                 position_text(decoder->position).text);
		if (field.tag == TAG_RESOURCE_SPANS && is_zipkin)
			zipkin_protobuf_decode(decoder, field.bytes);
		else if (field.tag == TAG_RESOURCE_SPANS)
			otlp_protobuf_decode(decoder, RECORD_RESOURCE_SPANS, field.bytes);
	}
	return 0;
}

static int decode_otlp_json(struct decoder *decoder, struct json root, struct error *err)
{
	if (json_type(root) != JSON_OBJECT)
		return error_set(err, -EINVAL, "expected an object with resourceSpans");
	json_for_each_member(member, root) {
		if (envelope_inner_level(LEVEL_DOCUMENT, member.key) != LEVEL_RESOURCE_SPANS) {
			decoder_note_foreign(decoder, "JSON without resourceSpans");
			continue;
		}
		if (json_type(member.value) != JSON_ARRAY && !json_is_null(member.value))
			return error_set(err, -EINVAL, "%.*s is not an array",
			                 SLICE_ARGS(member.key));
		json_for_each(part, member.value)
			otlp_json_decode(decoder, RECORD_RESOURCE_SPANS, part);
	}
	return 0;
}

static int decode_zipkin_json(struct decoder *decoder, struct json root, struct error *err)
{
	if (json_type(root) != JSON_ARRAY)
		return error_set(err, -EINVAL, "expected an array of Zipkin v2 spans");
	json_for_each(span, root) {
		if (json_has(span, "binaryAnnotations"))
			return error_set(err, -EINVAL, "this is Zipkin v1; send v2");
		zipkin_span_reader.decode(decoder, span);
	}
	return 0;
}

static int decode(struct decoder *decoder, enum message_format format, struct slice bytes,
                  struct error *err)
{
	if (format == MESSAGE_OTLP_PROTOBUF || format == MESSAGE_ZIPKIN_PROTOBUF)
		return decode_protobuf(decoder, format == MESSAGE_ZIPKIN_PROTOBUF, bytes, err);
	if (!bytes.length)
		return 0;
	struct json root = { 0 };
	const char *flaw = json_parse_record(decoder, bytes, &root);
	if (flaw)
		return error_set(err, -EINVAL, "not valid JSON: %s", flaw);
	return format == MESSAGE_OTLP_JSON ? decode_otlp_json(decoder, root, err)
	                                   : decode_zipkin_json(decoder, root, err);
}

int message_decode(enum message_format format, struct slice bytes, struct gate *gate,
                   struct decoded *out, struct error *err)
{
	struct decoder decoder = { .keep_extras = true, .out = out, .gate = gate };
	int rc = decode(&decoder, format, bytes, err);
	decoder_free(&decoder);
	if (!rc && gate->parts_left < 0)
		return error_set(err, -E2BIG,
		                 "too many spans, attributes and events for one request");
	return rc;
}
