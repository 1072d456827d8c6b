#include "formats/ctf/spans/jaeger.h"

#include "base/text.h"
#include "base/units.h"

static const char *const own_fields[] = {
	"trace_id_high", "trace_id_low", "trace_id",   "span_id",  "parent_span_id",
	"parent_id",     "op_name",      "start_time", "duration", "service_name",
};

bool is_jaeger_event(const struct ctf_event *event)
{
	return event->name == SYMBOL("jaeger_ust:start_span") ||
	       event->name == SYMBOL("jaeger_ust:end_span");
}

static uint64_t span_id_in(const bt_field *fields, const char *name)
{
	return field_int(fields, name, 0) ?: (int64_t)span_id_parse(field_text(fields, name));
}

static struct trace_id trace_id_in(const bt_field *fields)
{
	if (field_text(fields, "trace_id").length)
		return trace_id_parse(field_text(fields, "trace_id"));
	return (struct trace_id){
		.high = field_int(fields, "trace_id_high", 0),
		.low = field_int(fields, "trace_id_low", field_int(fields, "trace_id", 0)),
	};
}

static bool is_own_field(const struct symbol *key)
{
	for (size_t i = 0; i < ARRAY_LEN(own_fields); i++) {
		if (strcmp(key->text, own_fields[i]) == 0)
			return true;
	}
	return false;
}

static struct attributes other_fields(const bt_field *fields, struct arena *out)
{
	struct arena scratch = { 0 };
	attribute_list all = { 0 };
	fields_to_attributes(fields, "", &all, &scratch);
	uint32_t count = 0;
	vec_for_each(attribute, &all) {
		if (!is_own_field(attribute->key))
			all.items[count++] = *attribute;
	}
	struct attributes others = attributes_clone(out, (struct attributes){ all.items, count });
	vec_free(&all);
	arena_free(&scratch);
	return others;
}

static void start(struct jaeger_spans *spans, const struct ctf_event *event, struct origin origin)
{
	const bt_field *fields = event->payload;
	struct span span = origin_begin_span(origin, event->time_ns, 0);
	span.trace = trace_id_in(fields);
	span.id = span_id_in(fields, "span_id");
	span.parent_id = span_id_in(fields, "parent_span_id") ?: span_id_in(fields, "parent_id");
	span.name = field_symbol(fields, "op_name") ?: event->name;
	span.attributes = other_fields(fields, &spans->batch.arena);
	span.flags |= span.trace.high ? SPAN_WIDE_ID : 0;
	const struct symbol *service = field_symbol(fields, "service_name");
	if (service)
		span.resource = resource_intern(service, origin.resource->attributes);

	map_set(&spans->open, span.trace.low, span.id, spans->batch.spans.count);
	vec_push(&spans->batch.spans, span);
}

static void end(struct jaeger_spans *spans, const struct ctf_event *event)
{
	uint64_t trace = trace_id_in(event->payload).low;
	uint64_t id = span_id_in(event->payload, "span_id");
	uint32_t index = map_get(&spans->open, trace, id);
	if (index == MAP_MISSING) {
		spans->stray_ends++;
		return;
	}
	span_finish(&spans->batch.spans.items[index], event->time_ns);
	map_remove(&spans->open, trace, id);
}

void jaeger_spans_add(struct jaeger_spans *spans, const struct ctf_event *event,
                      struct origin origin)
{
	if (event->name == SYMBOL("jaeger_ust:start_span"))
		start(spans, event, origin);
	else
		end(spans, event);
}

void jaeger_spans_finish(struct jaeger_spans *spans, struct span_batch *out,
                         struct warnings *warnings)
{
	if (spans->stray_ends)
		warnings_add(warnings, "skipped %s jaeger_ust:end_span event%s without a start",
		             count_text(spans->stray_ends).text, plural(spans->stray_ends));
	vec_for_each(span, &spans->batch.spans)
		vec_push(&out->spans, *span);
	arena_adopt(&out->arena, &spans->batch.arena);
	span_batch_free(&spans->batch);
	map_free(&spans->open);
}
