#include "store/collector.h"

struct collected_trace {
	size_t span_count, bytes;
	bool is_cut;
};

/* These copy, and add what that takes to *bytes. */

static const char *copy_text(struct arena *arena, const char *text, size_t *bytes)
{
	if (!text)
		return NULL;
	*bytes += strlen(text);
	return arena_string(arena, slice_of(text));
}

static struct attributes copy_attributes(struct arena *arena, struct attributes attributes,
                                         size_t *bytes)
{
	*bytes += attributes_clone_size(attributes);
	return attributes_clone(arena, attributes);
}

static const struct span_extras *copy_extras(struct arena *arena, const struct span_extras *extras,
                                             size_t *bytes)
{
	struct span_extras *copy = arena_duplicate(arena, extras, 1, sizeof(*extras));
	copy->trace_state = copy_text(arena, extras->trace_state, bytes);
	copy->status_message = copy_text(arena, extras->status_message, bytes);

	struct span_event *events =
		arena_duplicate(arena, extras->events, extras->event_count, sizeof(*events));
	for (uint32_t i = 0; i < extras->event_count; i++) {
		events[i].name = copy_text(arena, events[i].name, bytes);
		events[i].attributes = copy_attributes(arena, events[i].attributes, bytes);
	}
	struct span_link *links =
		arena_duplicate(arena, extras->links, extras->link_count, sizeof(*links));
	for (uint32_t i = 0; i < extras->link_count; i++)
		links[i].attributes = copy_attributes(arena, links[i].attributes, bytes);

	copy->events = events;
	copy->links = links;
	*bytes += sizeof(*extras) + extras->event_count * sizeof(*events) +
	          extras->link_count * sizeof(*links);
	return copy;
}

static size_t copy_span(struct span_batch *out, const struct span *span)
{
	size_t bytes = sizeof(*span);
	struct span copy = *span;
	copy.attributes = copy_attributes(&out->arena, span->attributes, &bytes);
	if (span->extras)
		copy.extras = copy_extras(&out->arena, span->extras, &bytes);
	vec_push(&out->spans, copy);
	return bytes;
}

void collector_offer(struct collector *collector, const struct span *span)
{
	uint32_t fresh = collector->traces.count;
	uint32_t number =
		map_get_or_add(&collector->by_id, span->trace.high, span->trace.low, fresh);
	if (number == fresh)
		vec_push(&collector->traces, (struct collected_trace){ 0 });
	struct collected_trace *trace = &collector->traces.items[number];

	bool trace_is_full = trace->span_count >= collector->caps.spans_per_trace ||
	                     trace->bytes >= STORE_MAX_TRACE_BYTES;
	bool read_is_full = collector->span_count >= collector->caps.spans ||
	                    collector->bytes >= STORE_MAX_READ_BYTES;
	if (trace_is_full || read_is_full) {
		collector->cut->is_full |= !trace_is_full;
		if (trace->span_count && !trace->is_cut)
			vec_push(&collector->cut->traces, span->trace);
		trace->is_cut = true;
		return;
	}
	size_t bytes = copy_span(collector->out, span);
	trace->span_count++;
	trace->bytes += bytes;
	collector->span_count++;
	collector->bytes += bytes;
}

void collector_free(struct collector *collector)
{
	map_free(&collector->by_id);
	vec_free(&collector->traces);
}
