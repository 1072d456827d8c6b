#include "assemble/request.h"

#include "assemble/branches.h"
#include "assemble/readings.h"
#include "assemble/replies.h"
#include "assemble/waiters.h"

#define TEXT_ARENA_BYTES 2048 /* what the first text costs */

static bool opens_span(const struct event *event)
{
	return event->type == EVENT_BEGIN && !(event->flags & SPAN_INSTANT);
}

/* A message can wait in a queue until its sender's request has been handed over. */
static bool may_lack_parent(const struct event *begin)
{
	return begin->is_entry || begin->may_be_late || begin->kind == SPAN_KIND_CONSUMER;
}

static bool enters_request(const struct request *request, const struct event *event)
{
	if (event->type != EVENT_BEGIN)
		return false;
	return event->is_entry || (may_lack_parent(event) && !request->entry_count);
}

static void keep(struct request *request, struct event event)
{
	if (event.type == EVENT_VALUE && event.value.type == VALUE_STRING) {
		request->bytes +=
			event.value.length + (request->texts.blocks ? 0 : TEXT_ARENA_BYTES);
		event.value.text = arena_string(&request->texts, attribute_slice(&event.value));
	}
	request->bytes += sizeof(event);
	vec_push(&request->events, event);
}

void request_add(struct request *request, const struct event *event)
{
	if (request->is_cut)
		return;
	keep(request, *event);
	if (event->type == EVENT_VALUE)
		return;

	request->start_ns = MIN(request->start_ns, event->time_ns);
	request->is_measured |= event->type == EVENT_READING;
	request->has_forks |= event->type == EVENT_FORK;
	request->open_spans += opens_span(event) - (event->type == EVENT_END);
	request->open_branches += (event->type == EVENT_DETACH) - (event->type == EVENT_RESUME);
	if (enters_request(request, event)) {
		request->entry = event->span;
		request->entry_count += !request->is_entry_doubtful;
		request->is_entry_doubtful = !event->is_entry;
		request->answered_ns = 0;
	}
	bool answers = event->type == EVENT_END || event->type == EVENT_REPLY;
	if (answers && event->span == request->entry && request->entry_count == 1)
		request->answered_ns = event->time_ns;
}

void request_cut(struct request *request)
{
	vec_free(&request->events);
	arena_free(&request->texts);
	request->bytes = 0;
	request->is_cut = true;
}

void request_end_processes(struct request *request, const int64_t *last_alive_ns,
                           struct map *scratch)
{
	map_clear(scratch);
	vec_for_each(event, &request->events) {
		if (event->type == EVENT_END && last_alive_ns[event->process])
			map_set(scratch, event->span, 0, 0);
	}
	for (size_t i = 0, count = request->events.count; i < count; i++) {
		const struct event *begin = &request->events.items[i];
		if (!opens_span(begin) || !last_alive_ns[begin->process] ||
		    map_get(scratch, begin->span, 0) != MAP_MISSING)
			continue;
		struct event end = { .type = EVENT_END,
			             .flags = SPAN_UNFINISHED,
			             .process = begin->process,
			             .span = begin->span,
			             .time_ns =
			                     MAX(begin->time_ns, last_alive_ns[begin->process]) };
		request_add(request, &end);
	}
}

static void add_spans(const struct request *request, int64_t now_ns, struct map *by_id,
                      struct span_batch *batch)
{
	vec_for_each(event, &request->events) {
		if (event->type != EVENT_BEGIN)
			continue;
		struct span span = {
			.trace = request->trace,
			.id = event->span,
			.parent_id = event->parent,
			.start_ns = event->time_ns,
			.end_ns = opens_span(event) ? MAX(now_ns, event->time_ns) : event->time_ns,
			.name = event->name,
			.resource = event->resource,
			.thread = event->thread,
			.flags = event->flags | SPAN_WIDE_ID |
			         (opens_span(event) ? SPAN_UNFINISHED : 0),
			.kind = event->kind,
		};
		map_set(by_id, span.id, 0, batch->spans.count);
		vec_push(&batch->spans, span);
	}
}

/* The span that an event tells more about: a begin's parent, or the span of an end or a value. */
static uint64_t subject_of(const struct event *event)
{
	if (event->type == EVENT_BEGIN)
		return may_lack_parent(event) ? 0 : event->parent;
	bool is_of_branch = event->type == EVENT_DETACH || event->type == EVENT_RESUME ||
	                    event->type == EVENT_FORK || event->type == EVENT_JOIN;
	return is_of_branch ? 0 : event->span;
}

/* Recording a span takes two records. Half of each falls inside the span, half in its parent. */
static void charge(struct span *span, double cost_ns)
{
	span->probe_cost_ns += (uint32_t)(cost_ns + 0.5);
}

static bool apply_events(const struct request *request, double span_cost_ns,
                         const struct map *by_id, struct span *spans)
{
	vec_for_each(event, &request->events) {
		if (!subject_of(event))
			continue;
		uint32_t index = map_get(by_id, subject_of(event), 0);
		if (index == MAP_MISSING)
			return false;

		struct span *span = &spans[index];
		if (event->type == EVENT_END) {
			span->end_ns = MAX(span->start_ns, event->time_ns);
			span->flags = (span->flags & ~SPAN_UNFINISHED) | event->flags;
			span->status = event->status;
			charge(span, span_cost_ns / 2);
		} else if (event->type == EVENT_VALUE) {
			span->attributes.count++; /* for now, how many to make room for */
			charge(span, span_cost_ns / 4);
		} else if (event->type == EVENT_BEGIN && event->resource == span->resource &&
		           !(event->flags & SPAN_ASYNC)) {
			charge(span, span_cost_ns / 2);
		}
	}
	return true;
}

/* A variable that is recorded again keeps its last value. */
static void set_value(struct span *span, struct attribute value, struct arena *arena)
{
	if (value.type == VALUE_STRING)
		value = attribute_string(arena, value.key, attribute_slice(&value));
	if (!span->attributes.items)
		span->attributes = (struct attributes){
			.items = ARENA_NEW(arena, struct attribute, span->attributes.count),
		};

	const struct attribute *slot = attributes_find(span->attributes, value.key);
	if (!slot)
		slot = &span->attributes.items[span->attributes.count++];
	*(struct attribute *)slot = value;
}

bool request_build(const struct request *request, int64_t now_ns, double span_cost_ns,
                   struct map *scratch, struct span_batch *batch)
{
	size_t first = batch->spans.count;
	map_clear(scratch);
	add_spans(request, now_ns, scratch, batch);
	if (request->has_forks)
		branches_apply(request, scratch, batch, first);
	if (batch->spans.count == first ||
	    !apply_events(request, span_cost_ns, scratch, batch->spans.items)) {
		batch->spans.count = first;
		return false;
	}
	replies_apply(request, scratch, batch->spans.items, first, batch->spans.count);
	waiters_adopt_callees(scratch, batch->spans.items, first, batch->spans.count);

	vec_for_each(event, &request->events) {
		if (event->type != EVENT_VALUE || !event->span)
			continue;
		struct span *span = &batch->spans.items[map_get(scratch, event->span, 0)];
		set_value(span, event->value, &batch->arena);
	}
	if (request->is_measured)
		readings_apply(request, scratch, batch, first);
	for (size_t i = first; i < batch->spans.count; i++) {
		struct span *span = &batch->spans.items[i];
		span->probe_cost_ns = MIN(span->probe_cost_ns, span_duration_ns(span));
	}
	return true;
}
