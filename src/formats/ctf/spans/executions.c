#include "formats/ctf/spans/executions.h"

#include "base/text.h"
#include "base/units.h"

enum bound {
	BOUND_START = 1,
	BOUND_END = 2,
};

static uint32_t bounds_of(struct executions *executions, const struct symbol *name)
{
	uint32_t bounds = map_get(&executions->bounds, name->hash, 0);
	if (bounds == MAP_MISSING) {
		bounds = (name_matches(executions->start_pattern, name->text) ? BOUND_START : 0) |
		         (name_matches(executions->end_pattern, name->text) ? BOUND_END : 0);
		map_set(&executions->bounds, name->hash, 0, bounds);
	}
	return bounds;
}

bool executions_want(struct executions *executions, const struct ctf_event *event)
{
	return bounds_of(executions, event->name);
}

static void add_fields(struct executions *executions, const struct ctf_event *event,
                       struct span *span)
{
	attribute_list *list = &executions->attributes;
	struct arena *arena = &executions->batch.arena;
	list->count = 0;
	for (uint32_t i = 0; i < span->attributes.count; i++)
		vec_push(list, span->attributes.items[i]);
	fields_to_attributes(event->payload, "end.", list, arena);
	if (list->count > span->attributes.count)
		span->attributes = (struct attributes){
			arena_duplicate(arena, list->items, list->count, sizeof(*list->items)),
			list->count,
		};
}

/* An event that is both ends one turn of a loop, and starts the next. */
void executions_add(struct executions *executions, const struct ctf_event *event,
                    struct origin origin)
{
	if (!origin.tid) {
		executions->threadless++;
		return;
	}
	uint32_t bounds = bounds_of(executions, event->name);
	uint32_t open = map_get(&executions->open, origin.pid, origin.tid);
	if ((bounds & BOUND_END) && open != MAP_MISSING) {
		struct span *span = &executions->batch.spans.items[open];
		span_finish(span, event->time_ns);
		add_fields(executions, event, span);
		map_remove(&executions->open, origin.pid, origin.tid);
	}
	if (bounds & BOUND_START) {
		size_t index = executions->batch.spans.count;
		struct span span = origin_begin_span(origin, event->time_ns, index);
		span.name = event->name;
		add_fields(executions, event, &span);
		map_set(&executions->open, origin.pid, origin.tid, index);
		vec_push(&executions->batch.spans, span);
	}
}

void executions_cut(struct executions *executions)
{
	map_clear(&executions->open);
}

void executions_finish(struct executions *executions, struct span_batch *out,
                       struct warnings *warnings)
{
	uint64_t endless = 0;
	vec_for_each(span, &executions->batch.spans) {
		if (span->flags & SPAN_UNFINISHED)
			endless++;
		else
			vec_push(&out->spans, *span);
	}
	if (endless)
		warnings_add(warnings, "skipped %s start event%s with no end on the same thread",
		             count_text(endless).text, plural(endless));
	if (executions->threadless)
		warnings_add(
			warnings,
			"skipped %s start or end event%s of no known thread; record the tid or "
			"vtid context (lttng add-context)",
			count_text(executions->threadless).text, plural(executions->threadless));
	arena_adopt(&out->arena, &executions->batch.arena);
	span_batch_free(&executions->batch);
	map_free(&executions->bounds);
	map_free(&executions->open);
	vec_free(&executions->attributes);
}
