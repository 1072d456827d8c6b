#include "formats/readers/zipkin_protobuf.h"

#include <arpa/inet.h>

#include "formats/protobuf/wire.h"
#include "formats/readers/otlp.h"

enum {
	TAG_TRACE_ID = WIRE_TAG(1, WIRE_BYTES),
	TAG_PARENT_ID = WIRE_TAG(2, WIRE_BYTES),
	TAG_ID = WIRE_TAG(3, WIRE_BYTES),
	TAG_KIND = WIRE_TAG(4, WIRE_VARINT),
	TAG_NAME = WIRE_TAG(5, WIRE_BYTES),
	TAG_TIMESTAMP = WIRE_TAG(6, WIRE_FIXED64),
	TAG_DURATION = WIRE_TAG(7, WIRE_VARINT),
	TAG_LOCAL_ENDPOINT = WIRE_TAG(8, WIRE_BYTES),
	TAG_REMOTE_ENDPOINT = WIRE_TAG(9, WIRE_BYTES),
	TAG_ANNOTATION = WIRE_TAG(10, WIRE_BYTES),
	TAG_TAG = WIRE_TAG(11, WIRE_BYTES),
	TAG_SHARED = WIRE_TAG(13, WIRE_VARINT),

	TAG_ENDPOINT_SERVICE = WIRE_TAG(1, WIRE_BYTES),
	TAG_ENDPOINT_IPV4 = WIRE_TAG(2, WIRE_BYTES),
	TAG_ENDPOINT_IPV6 = WIRE_TAG(3, WIRE_BYTES),
	TAG_ENDPOINT_PORT = WIRE_TAG(4, WIRE_VARINT),
	TAG_ANNOTATION_TIME = WIRE_TAG(1, WIRE_FIXED64),
	TAG_ENTRY_KEY = WIRE_TAG(1, WIRE_BYTES),
	TAG_ENTRY_VALUE = WIRE_TAG(2, WIRE_BYTES), /* of an annotation too */
};

static int64_t micros_in(struct slice message, uint64_t tag)
{
	uint64_t micros = wire_find_field(message, tag).value;
	return micros ? decimal_to_ns((struct decimal){ micros, 0 }, NS_PER_US) : TIME_ABSENT;
}

static void push_address(struct decoder *decoder, struct slice endpoint,
                         const struct symbol *address_key, const struct symbol *port_key)
{
	struct slice v4 = wire_find_field(endpoint, TAG_ENDPOINT_IPV4).bytes;
	struct slice v6 = wire_find_field(endpoint, TAG_ENDPOINT_IPV6).bytes;
	char address[INET6_ADDRSTRLEN] = "";
	if (v4.length == sizeof(struct in_addr))
		inet_ntop(AF_INET, v4.data, address, sizeof(address));
	else if (v6.length == sizeof(struct in6_addr))
		inet_ntop(AF_INET6, v6.data, address, sizeof(address));
	attributes_push_text(decoder, address_key, slice_of(address));

	uint64_t port = wire_find_field(endpoint, TAG_ENDPOINT_PORT).value;
	if (port)
		attributes_push(decoder, attribute_int(port_key, (int64_t)port));
}

static void read_local_endpoint(struct decoder *decoder, struct slice endpoint)
{
	size_t mark = resource_begin(decoder);
	push_address(decoder, endpoint, SYMBOL("host.ip"), SYMBOL("network.local.port"));
	struct slice service = wire_find_field(endpoint, TAG_ENDPOINT_SERVICE).bytes;
	decoder->span.resource = resource_finish(decoder, mark, decoder_name(decoder, service));
}

static void read_remote_endpoint(struct decoder *decoder, struct slice endpoint)
{
	attributes_push_text(decoder, SYMBOL("service.peer.name"),
	                     wire_find_field(endpoint, TAG_ENDPOINT_SERVICE).bytes);
	push_address(decoder, endpoint, SYMBOL("network.peer.address"),
	             SYMBOL("network.peer.port"));
}

static void read_tag(struct decoder *decoder, struct slice entry)
{
	const struct symbol *key =
		decoder_name(decoder, wire_find_field(entry, TAG_ENTRY_KEY).bytes);
	struct slice value = wire_find_field(entry, TAG_ENTRY_VALUE).bytes;
	if (key == SYMBOL("error"))
		decoder->span.status = SPAN_STATUS_ERROR;
	span_add_tag(decoder, attribute_string(decoder_arena(decoder), key,
	                                       decoder_check_text(decoder, value)));
}

static void read_field(struct decoder *decoder, const struct wire_field *field)
{
	static const enum span_kind kinds[] = { SPAN_KIND_UNSPECIFIED, SPAN_KIND_CLIENT,
		                                SPAN_KIND_SERVER, SPAN_KIND_PRODUCER,
		                                SPAN_KIND_CONSUMER };
	struct span *span = &decoder->span;
	switch (field->tag) {
	case TAG_TRACE_ID:
		span->trace = otlp_id_from_bytes(field->bytes);
		span->flags |= field->bytes.length > sizeof(uint64_t) ? SPAN_WIDE_ID : 0;
		break;
	case TAG_PARENT_ID:
		span->parent_id = otlp_id_from_bytes(field->bytes).low;
		break;
	case TAG_ID:
		span->id = otlp_id_from_bytes(field->bytes).low;
		break;
	case TAG_KIND:
		span->kind = kinds[field->value < ARRAY_LEN(kinds) ? field->value : 0];
		break;
	case TAG_NAME:
		span->name = decoder_span_name(decoder, decoder_check_text(decoder, field->bytes));
		break;
	case TAG_REMOTE_ENDPOINT:
		read_remote_endpoint(decoder, field->bytes);
		break;
	case TAG_ANNOTATION:
		span_add_event(decoder, micros_in(field->bytes, TAG_ANNOTATION_TIME),
		               wire_find_field(field->bytes, TAG_ENTRY_VALUE).bytes,
		               (struct attributes){ 0 });
		break;
	case TAG_TAG:
		read_tag(decoder, field->bytes);
		break;
	case TAG_SHARED:
		span->flags |= field->value ? SPAN_SHARED_ID : 0;
		break;
	}
}

void zipkin_protobuf_decode(struct decoder *decoder, struct slice message)
{
	span_begin(decoder);
	read_local_endpoint(decoder, wire_find_field(message, TAG_LOCAL_ENDPOINT).bytes);
	struct slice rest = message;
	for (struct wire_field field; wire_take_field(&rest, &field);)
		read_field(decoder, &field);

	int64_t start_ns = micros_in(message, TAG_TIMESTAMP);
	span_set_times(decoder, start_ns, time_after(start_ns, micros_in(message, TAG_DURATION)));
	span_finish(decoder);
}
