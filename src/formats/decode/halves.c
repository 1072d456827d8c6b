#include "formats/decode/halves.h"

/* The start says what the span is; the end adds when it was over, and how it went. */
static struct span join(const struct span *start, const struct span *end, struct arena *arena)
{
	struct span span = *start;
	span.status = end->status;
	if (end->extras)
		span.extras = end->extras;
	if (!((start->flags | end->flags) & SPAN_UNTIMED)) {
		span.end_ns = end->start_ns;
		span.flags &= ~SPAN_UNFINISHED;
	}
	if (end->attributes.count) {
		struct attribute *items = ARENA_NEW(arena, struct attribute,
		                                    span.attributes.count + end->attributes.count);
		uint32_t count = 0;
		for (uint32_t i = 0; i < start->attributes.count; i++)
			items[count++] = start->attributes.items[i];
		for (uint32_t i = 0; i < end->attributes.count; i++)
			items[count++] = end->attributes.items[i];
		span.attributes = (struct attributes){ items, count };
	}
	return span;
}

void halves_add(struct halves *halves, const struct span_half *half)
{
	uint64_t trace = hash_pair(half->span.trace.high, half->span.trace.low);
	uint32_t index = map_get(&halves->by_id, trace, half->span.id);
	struct span_half *other = index == MAP_MISSING ? NULL : &halves->waiting.items[index];
	if (!other || other->is_end == half->is_end) {
		map_set(&halves->by_id, trace, half->span.id, halves->waiting.count);
		vec_push(&halves->waiting, *half);
		return;
	}

	const struct span *start = half->is_end ? &other->span : &half->span;
	const struct span *end = half->is_end ? &half->span : &other->span;
	vec_push(&halves->joined.spans, join(start, end, &halves->joined.arena));
	other->span.name = NULL; /* no longer waiting */
	map_remove(&halves->by_id, trace, half->span.id);
}

void halves_finish(struct halves *halves, struct trace_set *set)
{
	vec_for_each(half, &halves->waiting) {
		struct span span = half->span;
		if (!span.name)
			continue;
		if (half->is_end) {
			span.start_ns = span.end_ns = 0;
			span.flags = (span.flags & ~SPAN_UNFINISHED) | SPAN_UNTIMED;
		}
		vec_push(&halves->joined.spans, span);
	}
	if (halves->joined.spans.count)
		trace_set_add(set, &halves->joined);
	vec_free(&halves->waiting);
	map_free(&halves->by_id);
}
