/* Zipkin v2 JSON. Each span stands alone; assembly joins fragments and parts shared ids. */
#include "formats/readers/json_readers.h"

static void push_if_present(struct decoder *decoder, const struct symbol *key, struct json value)
{
	if (json_text(value).length)
		attributes_push(decoder, json_to_attribute(decoder, key, value));
}

static void push_port(struct decoder *decoder, const struct symbol *key, struct json endpoint)
{
	struct json port = json_get(endpoint, "port");
	if (!json_is_null(port))
		attributes_push(decoder, json_to_int_attribute(decoder, key, port));
}

static struct json address_of(struct json endpoint)
{
	struct json address = json_get(endpoint, "ipv4");
	return json_text(address).length ? address : json_get(endpoint, "ipv6");
}

static void read_local_endpoint(struct decoder *decoder, struct json endpoint)
{
	size_t mark = resource_begin(decoder);
	push_if_present(decoder, SYMBOL("host.ip"), address_of(endpoint));
	push_port(decoder, SYMBOL("network.local.port"), endpoint);
	struct slice service = json_text(json_get(endpoint, "serviceName"));
	decoder->span.resource = resource_finish(decoder, mark, decoder_name(decoder, service));
}

static void read_remote_endpoint(struct decoder *decoder, struct json endpoint)
{
	push_if_present(decoder, SYMBOL("service.peer.name"), json_get(endpoint, "serviceName"));
	push_if_present(decoder, SYMBOL("network.peer.address"), address_of(endpoint));
	push_port(decoder, SYMBOL("network.peer.port"), endpoint);
}

static void read_tags(struct decoder *decoder, struct json tags)
{
	json_for_each_member(tag, tags) {
		const struct symbol *key = decoder_name(decoder, tag.key);
		/* Here the tag marks a failure by being there, even if it says "false". */
		if (key == SYMBOL("error"))
			decoder->span.status = SPAN_STATUS_ERROR;
		span_add_tag(decoder, json_to_attribute(decoder, key, tag.value));
	}
}

static void read_annotations(struct decoder *decoder, struct json annotations)
{
	json_for_each(annotation, annotations) {
		span_add_event(decoder,
		               json_to_time_ns(json_get(annotation, "timestamp"), NS_PER_US),
		               json_text(json_get(annotation, "value")), (struct attributes){ 0 });
	}
}

static void read_member(struct decoder *decoder, struct json_member member)
{
	struct span *span = &decoder->span;
	struct short_text digits;
	if (slice_is(member.key, "traceId"))
		span_set_trace(decoder, json_to_id(member.value, &digits));
	else if (slice_is(member.key, "id"))
		span->id = json_to_span_id(member.value);
	else if (slice_is(member.key, "parentId"))
		span->parent_id = json_to_span_id(member.value);
	else if (slice_is(member.key, "name"))
		span->name = decoder_span_name(decoder, json_text(member.value));
	else if (slice_is(member.key, "kind"))
		span->kind = span_kind_parse(json_text(member.value));
	else if (slice_is(member.key, "shared") && json_type(member.value) == JSON_TRUE)
		span->flags |= SPAN_SHARED_ID;
	else if (slice_is(member.key, "remoteEndpoint"))
		read_remote_endpoint(decoder, member.value);
	else if (slice_is(member.key, "tags"))
		read_tags(decoder, member.value);
	else if (slice_is(member.key, "annotations") && decoder->keep_extras)
		read_annotations(decoder, member.value);
}

static bool recognise(struct json object)
{
	return json_has(object, "traceId") && json_has(object, "id") &&
	       !json_has(object, "binaryAnnotations");
}

static void decode(struct decoder *decoder, struct json object)
{
	span_begin(decoder);
	read_local_endpoint(decoder, json_get(object, "localEndpoint"));
	json_for_each_member(member, object)
		read_member(decoder, member);

	int64_t start_ns = json_to_time_ns(json_get(object, "timestamp"), NS_PER_US);
	int64_t duration_ns = json_to_duration_ns(json_get(object, "duration"), NS_PER_US);
	span_set_times(decoder, start_ns, time_after(start_ns, duration_ns));
	span_finish(decoder);
}

const struct json_reader zipkin_span_reader = { recognise, decode };
