/* OTLP protobuf as an input format: a TracesData, or several end to end. A small group of spans is
 * one record; the splitter steps into a group that is large or cut off. */
#include "formats/format.h"

#include "formats/bounds.h"
#include "formats/readers/otlp_protobuf.h"

enum depth {
	IN_TRACES_DATA,
	IN_RESOURCE_SPANS,
	IN_SCOPE_SPANS,
	DEPTH_COUNT
};

struct protobuf_splitter {
	enum depth depth;
	uint64_t ends[DEPTH_COUNT]; /* where each message that it is in ends */
	struct chunk_context context;
};

static bool stop(struct stream *stream, const char *why)
{
	stream_fail(stream, STREAM_DAMAGED, "%s: %s", position_text(stream_position(stream)).text,
	            why);
	return false;
}

static bool stop_at_cut(struct stream *stream)
{
	stream_skip(stream, stream_peek(stream, 0).length);
	return stop(stream, "the file is cut off");
}

/* For a group whose content is at the stream's position. */
static bool should_enter(struct stream *stream, uint64_t length)
{
	struct slice start = stream_peek(stream, 1);
	bool context_is_first = start.length && start.data[0] == TAG_GROUP_CONTEXT;
	if (length > CHUNK_BYTES && context_is_first)
		return true;
	return length <= RECORD_MAX_BYTES && stream_peek(stream, length).length < length;
}

/* Enters, takes or passes over the content of a field. Returns false if the stream ends in it. */
static bool step_content(struct protobuf_splitter *splitter, struct stream *stream,
                         struct chunk *chunk, uint64_t tag, uint64_t length)
{
	static const enum record_role item_roles[] = { RECORD_RESOURCE_SPANS, RECORD_SCOPE_SPANS,
		                                       RECORD_SPAN };
	static const enum record_role context_roles[] = {
		[IN_RESOURCE_SPANS] = RECORD_RESOURCE,
		[IN_SCOPE_SPANS] = RECORD_SCOPE,
	};
	enum depth depth = splitter->depth;
	struct position position = stream_position(stream);
	bool is_item = depth == IN_TRACES_DATA
	                       ? tag == TAG_RESOURCE_SPANS
	                       : tag == TAG_GROUP_ITEM || tag == TAG_GROUP_LEGACY_ITEM;
	if (is_item && depth != IN_SCOPE_SPANS && should_enter(stream, length)) {
		splitter->ends[++splitter->depth] = position.byte + length;
		chunk_set_context(chunk, &splitter->context, context_roles[splitter->depth],
		                  position, slice_of(""));
		return true;
	}

	struct slice content = stream_peek(stream, MIN(length, RECORD_MAX_BYTES + 1));
	if (length > RECORD_MAX_BYTES && content.length > RECORD_MAX_BYTES) {
		stream_refuse_record(stream);
		return false;
	}
	if (content.length < length)
		return stop_at_cut(stream);
	content.length = length;
	if (is_item)
		chunk_add(chunk, item_roles[depth], position, content);
	else if (tag == TAG_GROUP_CONTEXT)
		chunk_set_context(chunk, &splitter->context, context_roles[depth], position,
		                  content);
	stream_skip(stream, length);
	return true;
}

static bool step(struct protobuf_splitter *splitter, struct stream *stream, struct chunk *chunk)
{
	uint64_t room = splitter->ends[splitter->depth] - stream_position(stream).byte;
	if (!room) {
		splitter->depth--;
		return true;
	}
	struct slice window = stream_peek(stream, WIRE_HEADER_MAX_BYTES);
	if (!window.length && splitter->depth == IN_TRACES_DATA)
		return false;

	struct wire_field field;
	struct slice rest = window;
	bool has_header = wire_take_header(&rest, &field);
	if (!has_header && window.length < WIRE_HEADER_MAX_BYTES)
		return stop_at_cut(stream);
	size_t header_length = window.length - rest.length;
	if (!has_header || header_length > room ||
	    wire_content_length(&field) > room - header_length)
		return stop(stream, "the rest of the file is not valid protobuf");
	stream_skip(stream, header_length);
	return step_content(splitter, stream, chunk, field.tag, wire_content_length(&field));
}

static bool protobuf_split(void *state, struct stream *stream, struct chunk *chunk)
{
	struct protobuf_splitter *splitter = state;
	chunk_resume_context(chunk, &splitter->context);
	while (!chunk_is_full(chunk)) {
		if (!step(splitter, stream, chunk))
			return false;
	}
	return true;
}

/* Takes a field's header and as much of its content as there is. */
static bool take_partial_field(struct slice *rest, struct wire_field *field)
{
	if (!wire_take_header(rest, field))
		return false;
	field->bytes = slice_range(*rest, 0, MIN(wire_content_length(field), rest->length));
	*rest = slice_range(*rest, field->bytes.length, rest->length);
	return true;
}

/* The first tag is also a line end, so text must be ruled out by what follows: the way to the first
 * ScopeSpans, whose tag is a control character, leads through known fields only. */
static bool looks_like_traces_data(struct slice head)
{
	struct wire_field group;
	while (take_partial_field(&head, &group) && group.tag == TAG_RESOURCE_SPANS) {
		for (struct wire_field field; take_partial_field(&group.bytes, &field);) {
			if (field.tag == TAG_GROUP_ITEM || field.tag == TAG_GROUP_LEGACY_ITEM)
				return true;
			if (field.tag != TAG_GROUP_CONTEXT && field.tag != TAG_GROUP_SCHEMA_URL)
				return false;
			/* A resource that outlasts the head shows the same tag in its attributes.
			 */
			if (field.bytes.length < field.value)
				return memchr(field.bytes.data, TAG_GROUP_ITEM, field.bytes.length);
		}
	}
	return false;
}

static void *protobuf_open(struct stream *stream,
                           const struct read_options *options __attribute__((unused)),
                           struct error *why __attribute__((unused)))
{
	if (!looks_like_traces_data(format_head(stream)))
		return NULL;
	struct protobuf_splitter *splitter = NEW(struct protobuf_splitter, 1);
	splitter->ends[IN_TRACES_DATA] = UINT64_MAX;
	return splitter;
}

static void protobuf_decode(const void *state __attribute__((unused)), struct decoder *decoder,
                            enum record_role role, struct slice bytes)
{
	otlp_protobuf_decode(decoder, role, bytes);
}

static void protobuf_close(void *state)
{
	struct protobuf_splitter *splitter = state;
	chunk_context_free(&splitter->context);
	free(splitter);
}

const struct format otlp_protobuf_format = { protobuf_open, protobuf_split, protobuf_decode,
	                                     protobuf_close };
