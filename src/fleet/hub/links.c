#include "fleet/hub/links.h"

#include "base/units.h"

/* Ports are used again, so an exchange counts only near its call.
 * This is far above a clock's error. */
#define EXCHANGE_SLACK_NS NS_PER_S

struct call {
	uint32_t part;
	const struct span *span;
};

struct calls {
	VEC(struct call) all;
	struct map by_id, by_exchange;
};

static uint64_t exchange_of(const struct span *span)
{
	const struct attribute *exchange = attributes_find(span->attributes, EXCHANGE_KEY);
	return exchange && exchange->type == VALUE_INT ? (uint64_t)exchange->integer : 0;
}

static void add_calls(struct calls *calls, const struct trace *trace, uint32_t part)
{
	for (const struct span *span = trace->spans; span < trace->spans + trace->span_count;
	     span++) {
		if (span->kind != SPAN_KIND_CLIENT && span->kind != SPAN_KIND_PRODUCER)
			continue;
		map_set(&calls->by_id, span->trace.low, span->id, calls->all.count);
		if (exchange_of(span))
			map_set(&calls->by_exchange, exchange_of(span), 0, calls->all.count);
		vec_push(&calls->all, (struct call){ part, span });
	}
}

/* A proxy passes its caller's traceparent on as it is, so the exchange tells more. */
static const struct call *call_answered_by(const struct calls *calls, const struct span *root)
{
	uint32_t index = root->kind == SPAN_KIND_SERVER
	                         ? map_get(&calls->by_exchange, exchange_of(root), 0)
	                         : MAP_MISSING;
	const struct span *call = index == MAP_MISSING ? NULL : calls->all.items[index].span;
	if (!call || root->start_ns < call->start_ns - EXCHANGE_SLACK_NS ||
	    root->start_ns > call->end_ns + EXCHANGE_SLACK_NS)
		index = map_get(&calls->by_id, root->trace.low, root->parent_id);
	return index == MAP_MISSING ? NULL : &calls->all.items[index];
}

uint32_t links_top(const struct part *parts, uint32_t index)
{
	while (parts[index].caller != index)
		index = parts[index].caller;
	return index;
}

void links_find(struct part *parts, size_t count)
{
	struct calls calls = { 0 };
	for (uint32_t i = 0; i < count; i++) {
		parts[i].caller = i;
		parts[i].call = NULL;
		add_calls(&calls, parts[i].trace, i);
	}
	for (uint32_t i = 0; calls.all.count && i < count; i++) {
		const struct call *call = call_answered_by(&calls, parts[i].trace->spans);
		if (call && links_top(parts, call->part) != i) {
			parts[i].caller = call->part;
			parts[i].call = call->span;
		}
	}
	vec_free(&calls.all);
	map_free(&calls.by_id);
	map_free(&calls.by_exchange);
}
