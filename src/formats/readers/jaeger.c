/* Jaeger's JSON: a trace with `spans` and `processes`, or one span with its `process` inline. */
#include "base/map.h"
#include "formats/readers/json_readers.h"

/* What the spans of one trace share. */
struct jaeger_trace {
	struct json id;
	VEC(const struct resource *) resources;
	struct map by_process_id; /* to an index into `resources` */
	bool has_warned;
};

/* The members of a span that cannot be used until others are known. */
struct jaeger_span {
	struct json trace, references, start, duration, process, process_id, logs;
};

struct attribute jaeger_read_tag(struct decoder *decoder, struct json tag)
{
	struct slice name = slice_of("");
	struct slice type = name;
	struct json value = { 0 };
	json_for_each_member(member, tag) {
		if (slice_is(member.key, "key"))
			name = json_text(member.value);
		else if (slice_is(member.key, "type"))
			type = json_text(member.value);
		else if (slice_is(member.key, "value"))
			value = member.value;
	}

	const struct symbol *key = decoder_name(decoder, name);
	if (slice_is(type, "int64"))
		return json_to_int_attribute(decoder, key, value);
	if (slice_is(type, "float64"))
		return json_to_double_attribute(decoder, key, value);
	if (slice_is(type, "bool"))
		return json_to_bool_attribute(decoder, key, value);
	if (slice_is(type, "binary"))
		return json_to_bytes_attribute(decoder, key, value);
	return json_to_attribute(decoder, key, value);
}

static const struct resource *read_process(struct decoder *decoder, struct json process)
{
	size_t mark = resource_begin(decoder);
	json_for_each(tag, json_get(process, "tags")) {
		struct attribute attribute = jaeger_read_tag(decoder, tag);
		vec_push(&decoder->attributes, attribute);
	}
	struct slice service = json_text(json_get(process, "serviceName"));
	return resource_finish(decoder, mark, decoder_name(decoder, service));
}

/* Processes come after the spans, so a cut-off trace has none. Its ids still tell them apart. */
static const struct resource *stand_in_process(struct decoder *decoder, struct jaeger_trace *trace,
                                               struct slice id)
{
	if (!trace->has_warned)
		decoder_warn(decoder,
		             "trace %s lacks some of its processes, whose services are unknown",
		             trace_id_text(decoder->span.trace, false).text);
	trace->has_warned = true;

	size_t mark = resource_begin(decoder);
	struct arena *arena = decoder_arena(decoder);
	vec_push(&decoder->attributes, attribute_string(arena, SYMBOL("jaeger.process_id"), id));
	return resource_finish(decoder, mark, NULL);
}

static const struct resource *find_process(struct decoder *decoder, struct jaeger_trace *trace,
                                           const struct jaeger_span *span)
{
	struct slice id = json_text(span->process_id);
	uint32_t index = map_get(&trace->by_process_id, slice_hash(id), id.length);
	if (index < trace->resources.count)
		return trace->resources.items[index];
	if (json_type(span->process) == JSON_OBJECT)
		return read_process(decoder, span->process);
	return id.length ? stand_in_process(decoder, trace, id) : NULL;
}

static struct span_link read_reference(const struct decoder *decoder, struct json reference,
                                       bool *follows)
{
	struct span_link link = { .trace = decoder->span.trace };
	*follows = false;
	json_for_each_member(member, reference) {
		struct short_text digits;
		struct slice text = json_to_id(member.value, &digits);
		if (slice_is(member.key, "refType"))
			*follows = slice_is(text, "FOLLOWS_FROM");
		else if (slice_is(member.key, "spanID"))
			link.span = span_id_parse(text);
		else if (slice_is(member.key, "traceID") && text.length)
			link.trace = trace_id_parse(text);
	}
	return link;
}

/* The parent is the first CHILD_OF within the trace, or failing that the first FOLLOWS_FROM. */
static void read_references(struct decoder *decoder, struct json references)
{
	struct span *span = &decoder->span;
	size_t parent = SIZE_MAX;
	bool parent_is_followed = false;
	json_for_each(reference, references) {
		bool follows = false;
		struct span_link link = read_reference(decoder, reference, &follows);
		if (!link.span)
			continue;
		bool is_better = parent == SIZE_MAX || (parent_is_followed && !follows);
		bool agrees = !span->parent_id || span->parent_id == link.span;
		if (is_better && agrees && trace_id_equals(link.trace, span->trace)) {
			parent = decoder->links.count;
			parent_is_followed = follows;
		}
		vec_push(&decoder->links, link);
	}
	if (parent == SIZE_MAX)
		return;

	struct span_link *link = &decoder->links.items[parent];
	span->parent_id = link->span;
	span->flags |= parent_is_followed ? SPAN_ASYNC : 0;
	memmove(link, link + 1, (--decoder->links.count - parent) * sizeof(*link));
}

static void read_log(struct decoder *decoder, struct json log)
{
	struct slice name = { 0 };
	size_t mark = attributes_mark(decoder);
	json_for_each(item, json_get(log, "fields")) {
		struct attribute field = jaeger_read_tag(decoder, item);
		if (!name.data && field.key == SYMBOL("event") && field.type == VALUE_STRING)
			name = attribute_slice(&field);
		else
			vec_push(&decoder->attributes, field);
	}
	span_add_event(decoder, json_to_time_ns(json_get(log, "timestamp"), NS_PER_US), name,
	               attributes_take(decoder, mark));
}

static void read_member(struct decoder *decoder, struct json_member member,
                        struct jaeger_span *later)
{
	if (slice_is(member.key, "traceID"))
		later->trace = member.value;
	else if (slice_is(member.key, "spanID"))
		decoder->span.id = json_to_span_id(member.value);
	else if (slice_is(member.key, "parentSpanID"))
		decoder->span.parent_id = json_to_span_id(member.value);
	else if (slice_is(member.key, "operationName"))
		decoder->span.name = decoder_name(decoder, json_text(member.value));
	else if (slice_is(member.key, "references"))
		later->references = member.value;
	else if (slice_is(member.key, "startTime"))
		later->start = member.value;
	else if (slice_is(member.key, "duration"))
		later->duration = member.value;
	else if (slice_is(member.key, "processID"))
		later->process_id = member.value;
	else if (slice_is(member.key, "process"))
		later->process = member.value;
	else if (slice_is(member.key, "logs"))
		later->logs = member.value;
	else if (slice_is(member.key, "tags"))
		json_for_each(tag, member.value)
			span_add_tag(decoder, jaeger_read_tag(decoder, tag));
}

static void read_span(struct decoder *decoder, struct jaeger_trace *trace, struct json object)
{
	struct jaeger_span span = { 0 };
	span_begin(decoder);
	json_for_each_member(member, object)
		read_member(decoder, member, &span);
	if (!decoder->span.id && !span.start.word) {
		decoder_warn(decoder, "skipped a span that has neither a spanID nor a startTime");
		return;
	}

	struct short_text digits;
	struct slice trace_id = json_to_id(span.trace, &digits);
	span_set_trace(decoder, trace_id.length ? trace_id : json_to_id(trace->id, &digits));
	read_references(decoder, span.references);
	int64_t start_ns = json_to_time_ns(span.start, NS_PER_US);
	span_set_times(decoder, start_ns,
	               time_after(start_ns, json_to_duration_ns(span.duration, NS_PER_US)));
	decoder->span.resource = find_process(decoder, trace, &span);
	if (decoder->keep_extras) {
		json_for_each(log, span.logs)
			read_log(decoder, log);
	}
	span_finish(decoder);
}

static bool recognise_trace(struct json object)
{
	struct json spans = json_get(object, "spans");
	if (json_type(spans) != JSON_ARRAY)
		return spans.word && json_is_null(spans) && json_has(object, "traceID");
	return json_has(object, "traceID") || json_has(object, "processes") ||
	       json_has(json_first(spans, JSON_ARRAY), "spanID");
}

static void decode_trace(struct decoder *decoder, struct json object)
{
	struct jaeger_trace trace = { .id = json_get(object, "traceID") };
	json_for_each_member(process, json_get(object, "processes")) {
		map_set(&trace.by_process_id, slice_hash(process.key), process.key.length,
		        trace.resources.count);
		vec_push(&trace.resources, read_process(decoder, process.value));
	}
	json_for_each(span, json_get(object, "spans"))
		read_span(decoder, &trace, span);
	decoder->out->understood++;
	vec_free(&trace.resources);
	map_free(&trace.by_process_id);
}

static bool recognise_span(struct json object)
{
	return json_has(object, "spanID") && json_has(object, "startTime");
}

static void decode_span(struct decoder *decoder, struct json object)
{
	struct jaeger_trace no_trace = { 0 };
	read_span(decoder, &no_trace, object);
}

const struct json_reader jaeger_trace_reader = { recognise_trace, decode_trace };
const struct json_reader jaeger_span_reader = { recognise_span, decode_span };
