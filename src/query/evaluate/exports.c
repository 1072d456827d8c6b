#include "query/evaluate/exports.h"

#define ERROR_KEY SYMBOL("error")
#define KIND_KEY SYMBOL("span.kind")

static struct datum datum_of_symbol(const struct symbol *symbol)
{
	return symbol ? datum_text(symbol->text, symbol->length) : datum_null();
}

static struct datum datum_of_formatted(const struct attribute *attribute, struct arena *arena)
{
	struct buffer text = { 0 };
	attribute_format(attribute, &text);
	struct datum datum = datum_text(arena_string(arena, buffer_slice(&text)), text.length);
	buffer_free(&text);
	return datum;
}

static struct datum datum_of_attribute(const struct attribute *attribute, struct arena *arena)
{
	switch (attribute->type) {
	case VALUE_EMPTY:
		return datum_null();
	case VALUE_STRING:
		return datum_text(attribute->text, attribute->length);
	case VALUE_BOOL:
		return datum_bool(attribute->boolean);
	case VALUE_INT:
		return datum_int(attribute->integer);
	case VALUE_DOUBLE:
		return datum_real(attribute->real);
	default:
		return datum_of_formatted(attribute, arena);
	}
}

static struct datum kind_of(const struct span *span)
{
	const char *name =
		span->kind < ARRAY_LEN(span_kind_names) ? span_kind_names[span->kind] : NULL;
	return name ? datum_text(name, strlen(name)) : datum_null();
}

/* Readers take some attributes into the span itself. They are still found by their names. */
static struct datum find_attribute(const struct span *span, const struct symbol *key,
                                   struct arena *arena)
{
	const struct attribute *attribute =
		attributes_find(span->attributes, key)
			?: attributes_find(span->resource->attributes, key);
	if (attribute)
		return datum_of_attribute(attribute, arena);
	if (key == ERROR_KEY)
		return datum_bool(span->status == SPAN_STATUS_ERROR);
	if (key == SYMBOL("service.name"))
		return datum_of_symbol(span->resource->service);
	return key == KIND_KEY ? kind_of(span) : datum_null();
}

static struct datum process_name(const struct span *span, struct arena *arena)
{
	struct datum name = find_attribute(span, SYMBOL("process.executable.name"), arena);
	return name.type == DATUM_NULL ? datum_of_symbol(span->resource->service) : name;
}

struct datum span_export(const struct span *span, const struct plan_field *field,
                         struct arena *arena)
{
	switch (field->kind) {
	case FIELD_SERVICE:
		return datum_of_symbol(span->resource->service);
	case FIELD_HOST:
		return datum_of_symbol(span->resource->host);
	case FIELD_PID:
		return datum_number(find_attribute(span, SYMBOL("process.pid"), arena));
	case FIELD_PROC_NAME:
		return process_name(span, arena);
	case FIELD_TIMESTAMP:
		return span->flags & SPAN_UNTIMED ? datum_null()
		                                  : datum_microseconds(span->start_ns);
	case FIELD_DURATION:
		return span->flags & (SPAN_UNTIMED | SPAN_UNFINISHED)
		               ? datum_null()
		               : datum_microseconds(span_duration_ns(span));
	case FIELD_TRACEPOINT:
		return datum_of_symbol(span->name);
	default:
		return find_attribute(span, field->name, arena);
	}
}

static bool has_same_keys(struct attributes a, struct attributes b)
{
	for (uint32_t i = 0; a.count == b.count && i < a.count; i++) {
		if (a.items[i].key != b.items[i].key)
			return false;
	}
	return a.count == b.count;
}

static void add_keys(struct catalogue *catalogue, struct catalogue_point *point,
                     struct attributes attributes)
{
	for (uint32_t i = 0; i < attributes.count; i++)
		catalogue_add_export(catalogue, point, attributes.items[i].key);
}

/* `like` is the latest span of the same name and resource, or NULL. Most add nothing to it. */
static void add_span(struct catalogue *catalogue, const struct span *span, const struct span *like)
{
	struct catalogue_point *point =
		catalogue_add(catalogue, span->name, like ? NULL : span->resource->service);
	point->count++;
	if (!like || !has_same_keys(span->attributes, like->attributes))
		add_keys(catalogue, point, span->attributes);
	if (span->kind && (!like || !like->kind))
		catalogue_add_export(catalogue, point, KIND_KEY);
	if (like)
		return;
	catalogue_add_export(catalogue, point, ERROR_KEY);
	catalogue_add_export(catalogue, point, SYMBOL("service.name"));
	add_keys(catalogue, point, span->resource->attributes);
}

void catalogue_add_traces(struct catalogue *catalogue, const struct trace *traces, size_t count)
{
	VEC(const struct span *) latest = { 0 };
	struct map by_origin = { 0 };
	for (const struct trace *trace = traces; count--; trace++) {
		for (uint32_t i = 0; i < trace->span_count; i++) {
			const struct span *span = &trace->spans[i];
			if (!span_is_point(span))
				continue;
			uint32_t index = map_get_or_add(&by_origin, (uintptr_t)span->name,
			                                (uintptr_t)span->resource, latest.count);
			if (index >= latest.count)
				vec_push(&latest, NULL);
			add_span(catalogue, span, latest.items[index]);
			latest.items[index] = span;
		}
	}
	vec_free(&latest);
	map_free(&by_origin);
}
