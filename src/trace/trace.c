#include "trace/trace.h"

#include <assert.h>

#include "base/vec.h"

struct id_text trace_text(const struct trace *trace)
{
	return trace_id_text(trace->spans[0].trace, trace->spans[0].flags & SPAN_WIDE_ID);
}

int trace_compare_starts(const void *left, const void *right)
{
	const struct span *a = ((const struct trace *)left)->spans;
	const struct span *b = ((const struct trace *)right)->spans;
	if (a->start_ns != b->start_ns)
		return COMPARE(a->start_ns, b->start_ns);
	if (a->trace.high != b->trace.high)
		return COMPARE(a->trace.high, b->trace.high);
	return COMPARE(a->trace.low, b->trace.low);
}

void trace_count_descendants(struct trace *trace)
{
	for (uint32_t i = 0; i < trace->span_count; i++)
		trace->spans[i].descendants = 0;
	for (uint32_t i = trace->span_count; i-- > 0;) {
		const struct span *span = &trace->spans[i];
		if (span->parent != SPAN_NONE)
			trace->spans[span->parent].descendants += span->descendants + 1;
	}
}

static struct attributes filter_attributes(const struct span *span, trace_view_filter *keep,
                                           void *context, struct arena *arena)
{
	struct attribute *kept = NULL;
	uint32_t count = 0;
	for (uint32_t i = 0; i < span->attributes.count; i++) {
		if (!keep(context, span, &span->attributes.items[i]))
			continue;
		if (!kept)
			kept = ARENA_NEW(arena, struct attribute, span->attributes.count - i);
		kept[count++] = span->attributes.items[i];
	}
	return (struct attributes){ kept, count };
}

/* What became of a span in a view. */
struct fate {
	uint32_t stand_in; /* its index in the view, or that of its nearest visible ancestor */
	bool hidden;
	bool unawaited; /* nobody waits for it, or for a hidden span between it and its stand-in */
};

struct trace trace_view(const struct trace *trace, trace_view_filter *keep, void *context,
                        struct arena *arena)
{
	uint32_t count = trace->spans[0].descendants + 1;
	struct fate *fates = NEW(struct fate, count);
	struct trace view = *trace;
	view.span_count = 1;
	for (uint32_t i = 1; i < count; i++) {
		fates[i].hidden = !keep(context, &trace->spans[i], NULL);
		view.span_count += !fates[i].hidden;
	}
	view.spans = ARENA_NEW(arena, struct span, view.span_count);
	view.spans[0] = trace->spans[0];
	view.spans[0].attributes = filter_attributes(&trace->spans[0], keep, context, arena);

	for (uint32_t i = 1, next = 1; i < count; i++) {
		const struct span *span = &trace->spans[i];
		const struct fate *parent = &fates[span->parent];
		fates[i].unawaited =
			(span->flags & SPAN_ASYNC) || (parent->hidden && parent->unawaited);
		fates[i].stand_in = fates[i].hidden ? parent->stand_in : next++;

		struct span *copy = &view.spans[fates[i].stand_in];
		if (fates[i].hidden) {
			copy->probe_cost_ns += fates[i].unawaited ? 0 : span->probe_cost_ns;
			continue;
		}
		*copy = *span;
		copy->attributes = filter_attributes(span, keep, context, arena);
		copy->parent = parent->stand_in;
		copy->flags |= fates[i].unawaited ? SPAN_ASYNC : 0;
		copy->flags &= parent->hidden ? ~SPAN_REMOTE : ~0;
	}
	free(fates);
	trace_count_descendants(&view);
	return view;
}

struct trace *trace_clone(const struct trace *trace)
{
	size_t size = sizeof(*trace) + trace->span_count * sizeof(struct span);
	for (uint32_t i = 0; i < trace->span_count; i++)
		size += attributes_clone_size(trace->spans[i].attributes);

	/* An arena over a block of just the right size never allocates. */
	struct arena block = { .next = memory_resize(NULL, size, 1), .available = size };
	struct trace *clone = arena_duplicate(&block, trace, 1, sizeof(*trace));
	clone->spans =
		arena_duplicate(&block, trace->spans, trace->span_count, sizeof(struct span));
	for (uint32_t i = 0; i < trace->span_count; i++) {
		clone->spans[i].attributes = attributes_clone(&block, trace->spans[i].attributes);
		clone->spans[i].extras = NULL;
	}
	assert(!block.blocks);
	return clone;
}

struct trace trace_subtree(const struct trace *trace, uint32_t root, struct arena *arena)
{
	struct trace subtree = *trace;
	subtree.span_count = trace->spans[root].descendants + 1;
	subtree.spans = arena_duplicate(arena, trace->spans + root, subtree.span_count,
	                                sizeof(struct span));
	subtree.spans[0].parent = SPAN_NONE;
	for (uint32_t i = 1; i < subtree.span_count; i++)
		subtree.spans[i].parent -= root;
	return subtree;
}
