#include "formats/decode/builder.h"
#include "trace/wait.h"

#include <strings.h>

#include "trace/screen.h"

/* September 2001. A span that runs from 0 to beyond it has lost its start. */
#define LONGEST_FROM_ZERO_NS INT64_C(1000000000000000000)

void span_begin(struct decoder *decoder)
{
	decoder->span = (struct span){ .name = SYMBOL(""), .parent = SPAN_NONE };
	decoder->extras = (struct span_extras){ 0 };
	decoder->events.count = 0;
	decoder->links.count = 0;
	decoder->attributes.count = 0;
}

void span_set_times(struct decoder *decoder, int64_t start_ns, int64_t end_ns)
{
	struct span *span = &decoder->span;
	bool has_end = end_ns != TIME_ABSENT;
	if (start_ns == TIME_ABSENT ||
	    (!start_ns && (!has_end || !end_ns || end_ns > LONGEST_FROM_ZERO_NS))) {
		span->flags |= SPAN_UNTIMED;
		return;
	}
	if (start_ns < 0 || start_ns > TIME_MAX_NS) {
		decoder_warn(decoder, "the start of span %s is not a time between 1970 and 2116",
		             span_id_text(span->id).text);
		span->flags |= SPAN_UNTIMED;
		return;
	}

	span->start_ns = start_ns;
	span->end_ns = start_ns;
	if (end_ns > TIME_MAX_NS)
		decoder_warn(decoder, "the end of span %s is not a time between 1970 and 2116",
		             span_id_text(span->id).text);
	if (has_end && end_ns <= TIME_MAX_NS)
		span->end_ns = MAX(end_ns, -1); /* before any start, yet safe to subtract */
	else
		span->flags |= SPAN_UNFINISHED;
}

void span_set_trace(struct decoder *decoder, struct slice id_text)
{
	decoder->span.trace = trace_id_parse(id_text);
	if (id_text.length > NARROW_ID_DIGITS)
		decoder->span.flags |= SPAN_WIDE_ID;
}

static const char *copy_text(struct decoder *decoder, struct slice text)
{
	return attribute_string(decoder_arena(decoder), NULL, text).text;
}

void span_set_trace_state(struct decoder *decoder, struct slice text)
{
	if (text.length)
		decoder->extras.trace_state = copy_text(decoder, text);
}

void span_set_status_message(struct decoder *decoder, struct slice text)
{
	if (text.length && decoder->keep_extras)
		decoder->extras.status_message = copy_text(decoder, text);
}

static bool is_true(const struct attribute *attribute)
{
	if (attribute->type == VALUE_BOOL)
		return attribute->boolean;
	return slice_is_nocase(attribute_slice(attribute), "true");
}

static uint16_t flag_named(const struct symbol *key)
{
	if (key == SYMBOL("pythia.async"))
		return SPAN_ASYNC;
	if (key == SYMBOL("pythia.instant"))
		return SPAN_INSTANT;
	if (key == SYMBOL("pythia.searched"))
		return SPAN_SEARCHED;
	if (key == SYMBOL("pythia.sampled"))
		return SPAN_SAMPLED;
	return key == SYMBOL("pythia.unfinished") ? SPAN_UNFINISHED : 0;
}

void span_add_attribute(struct decoder *decoder, struct attribute attribute)
{
	uint16_t flag = attribute.key->text[0] == 'p' ? flag_named(attribute.key) : 0;
	if (attribute.key == WAIT_KEY)
		decoder->span.flags |= SPAN_KERNEL;
	if (!flag)
		attributes_push(decoder, attribute);
	else if (is_true(&attribute))
		decoder->span.flags |= flag;
}

static bool is_false(const struct attribute *attribute)
{
	/* PostgreSQL exports its booleans as t and f. */
	static const char *const words[] = { "false", "f", "no", "n", "0" };
	if (attribute->type == VALUE_BOOL)
		return !attribute->boolean;
	if (attribute->type == VALUE_INT)
		return !attribute->integer;
	if (attribute->type == VALUE_DOUBLE)
		return attribute->real == 0;
	for (size_t i = 0; i < ARRAY_LEN(words); i++) {
		if (slice_is_nocase(attribute_slice(attribute), words[i]))
			return true;
	}
	return false;
}

/* The value is true, false, or what went wrong. */
static void take_error_tag(struct decoder *decoder, const struct attribute *tag)
{
	if (is_false(tag) || tag->type == VALUE_EMPTY)
		return;
	decoder->span.status = SPAN_STATUS_ERROR;
	if (!is_true(tag))
		span_set_status_message(decoder, attribute_slice(tag));
}

static bool take_otel_tag(struct decoder *decoder, const struct attribute *tag)
{
	const struct symbol *key = tag->key;
	struct slice text = attribute_slice(tag);
	if (key == SYMBOL("otel.status_code"))
		decoder->span.status = MAX(decoder->span.status, span_status_parse(text));
	else if (key == SYMBOL("otel.status_description"))
		span_set_status_message(decoder, text);
	else if (key == SYMBOL("otel.scope.name") || key == SYMBOL("otel.library.name"))
		decoder->extras.scope_name = decoder_name(decoder, text);
	else if (key == SYMBOL("otel.scope.version") || key == SYMBOL("otel.library.version"))
		decoder->extras.scope_version = decoder_name(decoder, text);
	else
		return false;
	return true;
}

void span_add_tag(struct decoder *decoder, struct attribute tag)
{
	if (tag.key == SYMBOL("span.kind"))
		decoder->span.kind = span_kind_parse(attribute_slice(&tag));
	else if (tag.key == SYMBOL("error"))
		take_error_tag(decoder, &tag);
	else if (tag.key == SYMBOL("w3c.tracestate"))
		span_set_trace_state(decoder, attribute_slice(&tag));
	else if (tag.key->text[0] != 'o' || !take_otel_tag(decoder, &tag))
		span_add_attribute(decoder, tag);
}

void span_add_event(struct decoder *decoder, int64_t time_ns, struct slice name,
                    struct attributes attributes)
{
	if (!gate_takes_parts(decoder->gate, 1))
		return;
	if (time_ns < 0 || time_ns > TIME_MAX_NS)
		time_ns = 0;
	vec_push(&decoder->events,
	         (struct span_event){ time_ns, copy_text(decoder, name), attributes });
}

void span_add_link(struct decoder *decoder, struct span_link link)
{
	if (gate_takes_parts(decoder->gate, 1))
		vec_push(&decoder->links, link);
}

static const struct span_extras *keep_extras(struct decoder *decoder)
{
	struct arena *arena = decoder_arena(decoder);
	struct span_extras extras = { .trace_state = decoder->extras.trace_state };
	if (decoder->keep_extras) {
		extras = decoder->extras;
		extras.event_count = decoder->events.count;
		extras.link_count = decoder->links.count;
	}
	if (extras.event_count)
		extras.events = arena_duplicate(arena, decoder->events.items, extras.event_count,
		                                sizeof(struct span_event));
	if (extras.link_count)
		extras.links = arena_duplicate(arena, decoder->links.items, extras.link_count,
		                               sizeof(struct span_link));

	bool has_any = extras.trace_state || extras.status_message || extras.scope_name ||
	               extras.scope_version || extras.events || extras.links;
	return has_any ? arena_duplicate(arena, &extras, 1, sizeof(extras)) : NULL;
}

bool span_complete(struct decoder *decoder)
{
	struct span *span = &decoder->span;
	if (trace_id_is_zero(span->trace)) {
		decoder_warn(decoder, "skipped span %s, which has no trace id",
		             span_id_text(span->id).text);
		decoder->out->skipped_spans++;
		return false;
	}
	if (!gate_takes_parts(decoder->gate, GATE_PARTS_PER_SPAN))
		return false;
	span->attributes = attributes_take(decoder, 0);
	span->extras = keep_extras(decoder);
	if (screen_span(span, decoder_arena(decoder), &decoder->screened))
		span->name = decoder_span_name(decoder, buffer_slice(&decoder->screened));
	if (!span->resource)
		span->resource = resource_intern(NULL, (struct attributes){ 0 });
	decoder->out->understood++;
	return true;
}

void span_finish(struct decoder *decoder)
{
	if (!span_complete(decoder))
		return;
	const char *flaw =
		decoder->gate ? decoder->gate->span(decoder->gate, &decoder->span) : NULL;
	if (flaw) {
		decoder_warn(decoder, "skipped a span that %s", flaw);
		decoder->out->skipped_spans++;
		return;
	}
	vec_push(&decoder->out->batch.spans, decoder->span);
}

/* The index of the name, or the number itself; 0 if it is neither. */
static int parse_enum(struct slice text, const char *prefix, const char *const *names, int count)
{
	text = slice_trim(text);
	size_t prefix_length = strlen(prefix);
	if (text.length > prefix_length && strncasecmp(text.data, prefix, prefix_length) == 0)
		text = slice_range(text, prefix_length, text.length);
	for (int i = count - 1; i > 0; i--) {
		if (slice_is_nocase(text, names[i]) ||
		    (text.length == 1 && text.data[0] == '0' + i))
			return i;
	}
	return 0;
}

enum span_kind span_kind_parse(struct slice text)
{
	return parse_enum(text, "SPAN_KIND_", span_kind_names, ARRAY_LEN(span_kind_names));
}

enum span_status span_status_parse(struct slice text)
{
	static const char *const names[] = { "", "ok", "error" };
	return parse_enum(text, "STATUS_CODE_", names, ARRAY_LEN(names));
}

void attributes_push_text(struct decoder *decoder, const struct symbol *key, struct slice text)
{
	if (text.length)
		attributes_push(decoder, attribute_string(decoder_arena(decoder), key, text));
}

struct attributes attributes_take(struct decoder *decoder, size_t mark)
{
	size_t count = decoder->attributes.count - mark;
	if (!count)
		return (struct attributes){ 0 };
	decoder->attributes.count = mark;
	const struct attribute *items = arena_duplicate(
		decoder_arena(decoder), decoder->attributes.items + mark, count, sizeof(*items));
	return (struct attributes){ items, count };
}

struct attribute attributes_take_as(struct decoder *decoder, size_t mark, const struct symbol *key,
                                    enum value_type type)
{
	struct attributes members = attributes_take(decoder, mark);
	return (struct attribute){
		.key = key,
		.type = type,
		.length = members.count,
		.members = members.items,
	};
}

bool attributes_may_nest(struct decoder *decoder, int depth)
{
	if (depth >= VALUE_MAX_DEPTH)
		decoder_warn(decoder, "left out a value nested deeper than the limit of %d levels",
		             VALUE_MAX_DEPTH);
	return depth < VALUE_MAX_DEPTH;
}

size_t resource_begin(struct decoder *decoder)
{
	decoder->in_resource = true;
	return attributes_mark(decoder);
}

const struct resource *resource_finish(struct decoder *decoder, size_t mark,
                                       const struct symbol *service)
{
	struct attributes attributes = attributes_take(decoder, mark);
	if (!service || !service->length) {
		const struct attribute *name = attributes_find(attributes, SYMBOL("service.name"));
		service = decoder_name(decoder, attribute_slice(name));
	}
	decoder->in_resource = false;
	if (decoder->gate)
		return decoder->gate->resource(decoder->gate, service,
		                               screen_resource(attributes, &decoder->scratch));
	return resource_intern(service, attributes);
}
