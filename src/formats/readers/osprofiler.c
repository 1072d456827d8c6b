/* OpenStack's OSProfiler. A span is two notifications, NAME-start and NAME-stop, in which `base_id`
 * is the trace and `trace_id` the span. They come raw, or inside the nodes of a report's tree. */
#include "formats/readers/json_readers.h"
#include "trace/privacy.h"

#define PAYLOAD_PREFIX "meta.raw_payload."

/* The parts of `info` that have a conventional name. */
static const struct {
	const char *group, *field, *attribute;
} conventions[] = {
	{ "request", "method", "http.request.method" },
	{ "request", "path", "url.path" },
	{ "request", "query", "url.query" },
	{ "request", "scheme", "url.scheme" },
	{ "db", "statement", "db.query.text" },
	{ "function", "name", "code.function.name" },
};

static const struct symbol *key_within(struct decoder *decoder, struct slice group,
                                       struct slice field)
{
	const char *key =
		arena_printf(&decoder->scratch, "%.*s.%.*s", SLICE_ARGS(group), SLICE_ARGS(field));
	/* One that is redacted keeps the name by which it is dropped. */
	for (size_t i = 0; i < ARRAY_LEN(conventions); i++) {
		if (slice_is(group, conventions[i].group) &&
		    slice_is(field, conventions[i].field) && !privacy_redacts(key))
			return symbol_of(conventions[i].attribute);
	}
	return decoder_name(decoder, slice_of(key));
}

static void add_detail(struct decoder *decoder, const struct symbol *key, struct json value)
{
	bool is_blank = json_type(value) == JSON_STRING && !json_text(value).length;
	if (!is_blank && !json_is_null(value))
		span_add_attribute(decoder, json_to_attribute(decoder, key, value));
}

static bool is_bookkeeping(struct slice key)
{
	static const char *const keys[] = { "host",     "project",   "service", "name",   "started",
		                            "finished", "exception", "etype",   "message" };
	for (size_t i = 0; i < ARRAY_LEN(keys); i++) {
		if (slice_is(key, keys[i]))
			return true;
	}
	return false;
}

static void read_failure(struct decoder *decoder, struct json info)
{
	struct json type = json_get(info, json_has(info, "etype") ? "etype" : "exception");
	if (!json_text(type).length || slice_is(json_text(type), "None"))
		return;
	decoder->span.status = SPAN_STATUS_ERROR;
	add_detail(decoder, SYMBOL("error.type"), type);
	span_set_status_message(decoder, json_text(json_get(info, "message")));
}

static void read_details(struct decoder *decoder, struct json info)
{
	json_for_each_member(member, info) {
		if (is_bookkeeping(member.key))
			continue;
		if (slice_is(member.key, "db.statement"))
			add_detail(decoder,
			           key_within(decoder, slice_of("db"), slice_of("statement")),
			           member.value);
		else if (json_type(member.value) != JSON_OBJECT)
			add_detail(decoder, decoder_name(decoder, member.key), member.value);
		json_for_each_member(field, member.value)
			add_detail(decoder, key_within(decoder, member.key, field.key),
			           field.value);
	}
	read_failure(decoder, info);
}

/* `source` has the project, such as nova, and its service, such as osapi_compute. */
static void read_resource(struct decoder *decoder, struct json source, struct json host)
{
	size_t mark = resource_begin(decoder);
	struct slice project = json_text(json_get(source, "project"));
	struct json service = json_get(source, "service");
	add_detail(decoder, SYMBOL("host.name"), host);
	add_detail(decoder, SYMBOL("osprofiler.service"), service);
	const struct symbol *name =
		decoder_name(decoder, project.length ? project : json_text(service));
	decoder->span.resource = resource_finish(decoder, mark, name);
}

/* A traced function is named after itself, and all else after its kind of trace point. */
static void read_name(struct decoder *decoder, struct slice point, struct json info)
{
	struct slice function = json_text(json_get(json_get(info, "function"), "name"));
	decoder->span.name = decoder_name(decoder, function.length ? function : point);
	if (slice_is(point, "wsgi"))
		decoder->span.kind = SPAN_KIND_SERVER;
	else if (slice_is(point, "db") || slice_ends_with(point, ".db"))
		decoder->span.kind = SPAN_KIND_CLIENT;
}

static void read_ids(struct decoder *decoder, struct json object, struct slice trace)
{
	struct slice parent = json_text(json_get(object, "parent_id"));
	span_set_trace(decoder, trace);
	decoder->span.id = json_to_span_id(json_get(object, "trace_id"));
	decoder->span.parent_id = slice_equals(parent, trace) ? 0 : span_id_parse(parent);
}

static bool is_stop(struct json notification)
{
	return slice_ends_with(json_text(json_get(notification, "name")), "-stop");
}

static int64_t time_of(struct json notification)
{
	return json_to_time_ns(json_get(notification, "timestamp"), NS_PER_S);
}

static void begin_from_notification(struct decoder *decoder, struct json notification)
{
	struct json info = json_get(notification, "info");
	struct slice point = json_text(json_get(notification, "name"));
	const char *suffix = memrchr(point.data, '-', point.length);
	if (suffix)
		point.length = suffix - point.data;

	span_begin(decoder);
	read_ids(decoder, notification, json_text(json_get(notification, "base_id")));
	read_name(decoder, point, info);
	read_resource(decoder, notification, json_get(info, "host"));
	read_details(decoder, info);
}

/* Without the notifications, a node has only whole milliseconds since its trace began. */
static void read_bare_node(struct decoder *decoder, struct json node, struct slice trace)
{
	struct json info = json_get(node, "info");
	span_begin(decoder);
	read_ids(decoder, node, trace);
	read_name(decoder, json_text(json_get(info, "name")), info);
	read_resource(decoder, info, json_get(info, "host"));
	read_details(decoder, info);
	span_set_times(decoder, json_to_time_ns(json_get(info, "started"), NS_PER_MS),
	               json_to_time_ns(json_get(info, "finished"), NS_PER_MS));
	span_finish(decoder);
}

static void read_node(struct decoder *decoder, struct json node, struct slice trace, bool is_root)
{
	struct json start = { 0 };
	struct json stop = { 0 };
	json_for_each_member(member, json_get(node, "info")) {
		if (slice_starts_with(member.key, PAYLOAD_PREFIX))
			*(is_stop(member.value) ? &stop : &start) = member.value;
	}

	if (start.word || stop.word) {
		begin_from_notification(decoder, start.word ? start : stop);
		if (start.word)
			read_details(decoder, json_get(stop, "info"));
		span_set_times(decoder, time_of(start), time_of(stop));
		span_finish(decoder);
	} else if (json_has(node, "trace_id") && json_has(node, "info")) {
		read_bare_node(decoder, node, trace);
	} else if (!is_root) {
		decoder_warn(decoder,
		             "skipped a node of the report that lacks its trace_id or info");
	}

	/* The parser's limit on nesting bounds this recursion. */
	json_for_each(child, json_get(node, "children")) {
		if (!trace.length)
			trace = json_text(json_get(child, "parent_id"));
		read_node(decoder, child, trace, false);
	}
}

static bool recognise_report(struct json object)
{
	struct json children = json_get(object, "children");
	return json_type(children) == JSON_ARRAY &&
	       (json_has(json_get(object, "info"), "started") ||
	        json_has(json_first(children, JSON_ARRAY), "info") ||
	        json_has(json_first(children, JSON_ARRAY), "children"));
}

/* The root, `total`, has no ids and so gives no span. */
static void decode_report(struct decoder *decoder, struct json object)
{
	decoder->out->understood += json_has(json_get(object, "info"), "started");
	read_node(decoder, object, json_text(json_get(object, "parent_id")), true);
}

static bool recognise_notification(struct json object)
{
	return json_has(object, "base_id") && json_has(object, "trace_id");
}

static void decode_notification(struct decoder *decoder, struct json object)
{
	begin_from_notification(decoder, object);
	span_set_times(decoder, time_of(object), TIME_ABSENT);
	if (span_complete(decoder))
		vec_push(&decoder->out->halves,
		         (struct span_half){ decoder->span, is_stop(object) });
}

const struct json_reader osprofiler_report_reader = { recognise_report, decode_report };
const struct json_reader osprofiler_notification_reader = { recognise_notification,
	                                                    decode_notification };
