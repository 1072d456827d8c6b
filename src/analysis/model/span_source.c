#include "analysis/model/span_source.h"

#include "analysis/edges/timed.h"
#include "base/buffer.h"
#include "trace/critical_path.h"

/* These are no work of the program's, and count as their parent's own time. */
#define LEFT_OUT_FLAGS (SPAN_UNTIMED | SPAN_KERNEL)

void span_source_add_all(struct span_source *spans, const struct selection *selection,
                         struct warnings *warnings)
{
	size_t untimed = 0;
	vec_for_each(request, &selection->requests)
		untimed += !span_source_add(spans, request);
	warn_of_untimed(warnings, untimed);
}

uint32_t span_source_kind(const struct span_source *spans, const struct span *span)
{
	return map_get(&spans->kind_by_span_name, span->resource->service->hash, span->name->hash);
}

static void add_kind(struct span_source *spans, const struct span *span)
{
	struct buffer text = { 0 };
	buffer_printf(&text, "%s:%s", span->resource->service->text,
	              naming_operation(&spans->naming, span)->text);
	const struct symbol *name = symbol_intern(buffer_slice(&text));
	buffer_free(&text);

	uint32_t kind = map_get_or_add(&spans->kind_by_name, name->hash, 0, spans->kinds.count);
	if (kind == spans->kinds.count)
		vec_push(&spans->kinds, (struct activity_kind){ name, name });
	map_set(&spans->kind_by_span_name, span->resource->service->hash, span->name->hash, kind);
}

static struct activity activity_within(const struct span *span, const struct activity *parent)
{
	struct activity activity = { .start_ns = span->start_ns,
		                     .end_ns = span->end_ns,
		                     .previous = ACTIVITY_NONE };
	if (!parent)
		return activity;
	activity.is_detached = !critical_path_awaits(span, parent->start_ns, parent->end_ns);
	if (!activity.is_detached) {
		activity.start_ns = MAX(activity.start_ns, parent->start_ns);
		activity.end_ns = MIN(activity.end_ns, parent->end_ns);
	}
	return activity;
}

static void get(const void *context, size_t request, struct execution *out)
{
	const struct span_source *spans = context;
	const struct trace *trace = spans->traces.items[request];
	uint32_t count = trace->spans[0].descendants + 1;
	uint32_t *activity_of = NEW(uint32_t, count);
	out->weight = trace->weight;
	out->activities.count = 0;
	for (uint32_t i = 0; i < count; i++) {
		const struct span *span = &trace->spans[i];
		if (i && (span->flags & LEFT_OUT_FLAGS)) {
			i += span->descendants;
			continue;
		}
		uint32_t parent = i ? activity_of[span->parent] : ACTIVITY_NONE;
		struct activity activity =
			activity_within(span, i ? &out->activities.items[parent] : NULL);
		activity.kind = span_source_kind(spans, span);
		activity.parent = parent;
		activity_of[i] = out->activities.count;
		vec_push(&out->activities, activity);
	}
	free(activity_of);
}

static struct id_text id(const void *context, size_t request)
{
	const struct span_source *spans = context;
	return trace_text(spans->traces.items[request]);
}

bool span_source_add(struct span_source *spans, const struct trace *trace)
{
	if (!trace_is_timed(trace))
		return false;
	for (uint32_t i = 0; i <= trace->spans[0].descendants; i++) {
		const struct span *span = &trace->spans[i];
		if (i && (span->flags & LEFT_OUT_FLAGS))
			i += span->descendants;
		else if (span_source_kind(spans, span) == MAP_MISSING)
			add_kind(spans, span);
	}
	vec_push(&spans->traces, trace);
	spans->source = (struct execution_source){
		.kinds = spans->kinds.items,
		.kind_count = spans->kinds.count,
		.request_count = spans->traces.count,
		.context = spans,
		.get = get,
		.id = id,
	};
	return true;
}

void span_source_free(struct span_source *spans)
{
	vec_free(&spans->traces);
	vec_free(&spans->kinds);
	map_free(&spans->kind_by_span_name);
	map_free(&spans->kind_by_name);
	naming_free(&spans->naming);
}
