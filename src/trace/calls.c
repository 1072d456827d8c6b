#include "trace/calls.h"

static bool is_other_process(const struct span *a, const struct span *b)
{
	return a->resource->service != b->resource->service ||
	       a->resource->host != b->resource->host;
}

/* Without kinds, a client span is known by its place: it has a parent in its own process, and one
 * child, in another. The span where a request enters a process is no client, whatever it calls. */
static bool looks_like_call(const struct trace *trace, uint32_t index)
{
	const struct span *span = &trace->spans[index];
	const struct span *parent = &trace->spans[span->parent];
	bool is_only_child = parent->descendants == span->descendants + 1;
	if (!is_only_child || !is_other_process(parent, span))
		return false;
	if (parent->kind == SPAN_KIND_CLIENT)
		return true;
	return parent->kind == SPAN_KIND_UNSPECIFIED && parent->parent != SPAN_NONE &&
	       !is_other_process(parent, &trace->spans[parent->parent]);
}

void calls_classify(struct trace *trace)
{
	for (uint32_t i = 0; i < trace->span_count; i++) {
		struct span *span = &trace->spans[i];
		if (span->parent == SPAN_NONE)
			continue;
		const struct span *parent = &trace->spans[span->parent];
		if (parent->flags & SPAN_SYNTHETIC)
			continue;

		bool is_delivery =
			parent->kind == SPAN_KIND_PRODUCER && is_other_process(parent, span);
		if (span->kind == SPAN_KIND_CONSUMER || is_delivery)
			span->flags |= SPAN_ASYNC;
		if (!(span->flags & SPAN_ASYNC) &&
		    (call_is_declared(parent, span) || looks_like_call(trace, i)))
			span->flags |= SPAN_REMOTE;
	}
}
