#include "analysis/model/sibling_order.h"

/* The sample is a small share of a large input, so that learning costs little beside reading. */
#define SAMPLE_MIN 128
#define SAMPLE_MAX 2048
#define SAMPLE_ONE_IN 64
#define SAMPLE_SPANS_MAX 100000
#define DOUBTFUL_MIN 8
#define SIBLINGS_EXAMINED_MAX 64
#define UNAWAITED_ONE_IN 20 /* of its starts are before the other's end, at least */

/* Two unlike children overlap, and a third starts after both. Children are in order of start. */
static bool has_doubtful_children(const struct trace *trace, uint32_t parent)
{
	const struct span *latest = NULL; /* to end, so far */
	int64_t overlap_end_ns = INT64_MAX;
	span_for_each_child(child, trace, parent) {
		const struct span *span = &trace->spans[child];
		if (span->flags & (SPAN_ASYNC | SPAN_UNTIMED | SPAN_KERNEL))
			continue;
		if (span->start_ns >= overlap_end_ns)
			return true;
		if (latest && span->start_ns < latest->end_ns &&
		    (span->name != latest->name ||
		     span->resource->service != latest->resource->service))
			overlap_end_ns = MIN(overlap_end_ns, MAX(span->end_ns, latest->end_ns));
		if (!latest || span->end_ns > latest->end_ns)
			latest = span;
	}
	return false;
}

static bool is_doubtful(const struct trace *trace)
{
	for (uint32_t span = 0; span <= trace->spans[0].descendants; span++) {
		if (trace->spans[span].descendants >= 3 && has_doubtful_children(trace, span))
			return true;
	}
	return false;
}

static uint32_t group_of(const struct sibling_order *order, uint32_t scope, const struct span *span)
{
	return map_get(&order->model.group_index, scope, span_source_kind(&order->spans, span));
}

/* The group's one node; NULL if it repeats, as each occurrence may wait for something else. */
static const struct node *only_node(const struct scope *scope, uint32_t group)
{
	if (group == MAP_MISSING || scope->groups.items[group].node_count > 1)
		return NULL;
	return &scope->nodes.items[scope->groups.items[group].nodes[0]];
}

static bool often_starts_without(const struct scope *scope, uint32_t later, uint32_t other)
{
	uint32_t both = tally_both(&scope->last_tally, other, later);
	uint32_t without = both - tally_before(&scope->last_tally, other, later);
	return without > violations_allowed(both) + both / UNAWAITED_ONE_IN;
}

static size_t choose(const void *context, const struct trace *trace, uint32_t later,
                     const struct path_child *siblings, size_t count)
{
	const struct sibling_order *order = context;
	const struct span *span = &trace->spans[later];
	uint32_t parent_kind = span_source_kind(&order->spans, &trace->spans[span->parent]);
	uint32_t index = map_get(&order->model.scope_index, parent_kind, 0);
	if (parent_kind == MAP_MISSING || index == MAP_MISSING)
		return count - 1;
	const struct scope *scope = &order->model.scopes.items[index];
	const struct node *node = only_node(scope, group_of(order, index, span));
	if (!node || !node->waits.count || node->is_pooled)
		return count - 1;

	for (size_t i = count; i-- > count - MIN(count, SIBLINGS_EXAMINED_MAX);) {
		uint32_t group = group_of(order, index, &trace->spans[siblings[i].span]);
		const struct wait *wait = node_wait_for(node, group);
		if (wait && wait->basis == BASIS_SEEN &&
		    span->start_ns - siblings[i].end_ns <= wait->lag.most_ns)
			return i;
		if (wait || group == MAP_MISSING ||
		    !often_starts_without(scope, node->group, group))
			break;
	}
	return count - 1;
}

const struct path_oracle *sibling_order_learn(struct sibling_order *order,
                                              const struct trace *traces, size_t count)
{
	size_t wanted = MIN(count, MIN(MAX(count / SAMPLE_ONE_IN, SAMPLE_MIN), SAMPLE_MAX));
	size_t doubtful = 0;
	for (size_t i = 0; i < wanted; i++)
		doubtful += is_doubtful(&traces[i * count / wanted]);
	if (doubtful < DOUBTFUL_MIN)
		return NULL;

	size_t span_count = 0;
	for (size_t i = 0; i < wanted && span_count < SAMPLE_SPANS_MAX; i++) {
		const struct trace *trace = &traces[i * count / wanted];
		span_count += span_source_add(&order->spans, trace) ? trace->span_count : 0;
	}
	if (!span_count)
		return NULL;
	/* A model that is cut only leaves more to timing, which is no news. */
	struct warnings unheard = { 0 };
	order->model =
		(struct causal_model){ .source = &order->spans.source, .only_concurrent = true };
	model_learn(&order->model, &unheard);
	warnings_free(&unheard);
	order->oracle = (struct path_oracle){ order, choose };
	return &order->oracle;
}

void sibling_order_free(struct sibling_order *order)
{
	model_free(&order->model);
	span_source_free(&order->spans);
}
