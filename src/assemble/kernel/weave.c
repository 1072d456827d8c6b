#include "assemble/kernel/weave.h"

#include "assemble/kernel/kernel_spans.h"
#include "assemble/kernel/span_metrics.h"

/* A span of the original trace that the walk is inside. */
struct open_span {
	uint32_t original, woven;      /* its indices */
	const struct timeline *thread; /* that works for it at the cursor; NULL if unknown */
	int64_t cursor_ns;             /* its own time is woven up to here */
	bool was_handed_over;
};

struct loom {
	const struct timelines *timelines;
	double event_cost_ns;
	struct kernel_spans maker;
	span_list woven;
	VEC(struct open_span) open;
};

static struct period period_of(const struct span *span)
{
	return (struct period){ span->start_ns, span->end_ns };
}

static struct timeline *thread_of(const struct timelines *timelines, const struct span *span)
{
	if (!span->thread || (span->flags & (SPAN_UNTIMED | SPAN_KERNEL)))
		return NULL;
	const struct attribute *pid =
		attributes_find(span->resource->attributes, SYMBOL("process.pid"));
	return timelines_find(timelines, pid && pid->type == VALUE_INT ? (int32_t)pid->integer : 0,
	                      (int32_t)span->thread);
}

static void note_visits(const struct timelines *timelines, const struct trace *trace)
{
	for (const struct span *span = trace->spans; span < trace->spans + trace->span_count;
	     span++) {
		const struct span *parent = span == trace->spans || span->parent == SPAN_NONE
		                                    ? NULL
		                                    : &trace->spans[span->parent];
		if (parent && parent->thread == span->thread && parent->resource == span->resource)
			continue;
		struct timeline *thread = thread_of(timelines, span);
		if (thread)
			timeline_add_visit(thread, (struct visit){ period_of(span), span->trace });
	}
}

/* While a call is out, an event loop's thread does other requests' work. One that waits for the
 * answer is mostly in one state. */
static bool waits_out_call(const struct timeline *thread, const struct span *call)
{
	timeline_for_each_stretch(each, thread, period_of(call)) {
		if (!each->is_running &&
		    2 * period_ns(period_within(each->period, period_of(call))) >=
		            span_duration_ns(call))
			return true;
	}
	return false;
}

/* NULL if its own time is not one thread's, as that of a link between two processes is not. */
static const struct timeline *worker_of(const struct loom *loom, const struct trace *trace,
                                        uint32_t index)
{
	span_for_each_child(child, trace, index) {
		if (trace->spans[child].flags & SPAN_REMOTE)
			return NULL;
	}
	const struct span *span = &trace->spans[index];
	const struct timeline *thread = thread_of(loom->timelines, span);
	return thread && span->kind == SPAN_KIND_CLIENT && !waits_out_call(thread, span) ? NULL
	                                                                                 : thread;
}

static void charge(struct loom *loom, const struct open_span *open, struct period own)
{
	double events = 0;
	timeline_for_each_stretch(each, open->thread, own)
		events += each->event_count * (double)period_ns(period_within(each->period, own)) /
		          (double)period_ns(each->period);
	struct span *span = &loom->woven.items[open->woven];
	double cost_ns = MIN(events * loom->event_cost_ns, (double)period_ns(own));
	span->probe_cost_ns = (uint32_t)MIN(span->probe_cost_ns + cost_ns, UINT32_MAX);
}

static void weave_own_time(struct loom *loom, struct open_span *open, int64_t until_ns)
{
	struct period own = { open->cursor_ns,
		              MIN(until_ns, loom->woven.items[open->woven].end_ns) };
	open->cursor_ns = MAX(open->cursor_ns, until_ns);
	if (!open->thread || !period_ns(own))
		return;
	charge(loom, open, own);
	kernel_spans_add(&loom->maker, open->thread, own, open->woven, &loom->woven);
}

/* A child of no thread is a wait in a queue. Who goes on after it shows only in the next child. */
static void pass_child(struct loom *loom, struct open_span *parent, const struct span *child)
{
	if (child->flags & (SPAN_ASYNC | SPAN_UNTIMED)) {
		weave_own_time(loom, parent, child->start_ns); /* siblings stay in order */
		return;
	}
	bool is_local = child->resource == loom->woven.items[parent->woven].resource;
	if (parent->was_handed_over && is_local)
		parent->thread = thread_of(loom->timelines, child);
	weave_own_time(loom, parent, child->start_ns);
	parent->cursor_ns = MAX(parent->cursor_ns, child->end_ns);
	if (is_local && !child->thread) {
		parent->was_handed_over = true;
		parent->thread = NULL;
	}
}

static void close_span(struct loom *loom)
{
	struct open_span *open = vec_last(&loom->open);
	weave_own_time(loom, open, TIME_MAX_NS);
	if (open->thread && !open->was_handed_over)
		span_metrics_add(&loom->woven.items[open->woven], open->thread, loom->maker.arena);
	loom->open.count--;
}

static void open_span(struct loom *loom, const struct trace *trace, uint32_t index)
{
	struct span span = trace->spans[index];
	while (loom->open.count && vec_last(&loom->open)->original != span.parent)
		close_span(loom);
	span.parent = SPAN_NONE;
	if (loom->open.count) {
		pass_child(loom, vec_last(&loom->open), &span);
		span.parent = vec_last(&loom->open)->woven;
	}
	vec_push(&loom->open,
	         (struct open_span){ index, loom->woven.count, worker_of(loom, trace, index),
	                             span.start_ns, false });
	vec_push(&loom->woven, span);
}

static void weave_trace(struct loom *loom, struct trace *trace)
{
	loom->woven.count = 0;
	for (uint32_t i = 0; i < trace->span_count; i++)
		open_span(loom, trace, i);
	while (loom->open.count)
		close_span(loom);
	if (loom->woven.count == trace->span_count)
		return;
	trace->spans = arena_duplicate(loom->maker.arena, loom->woven.items, loom->woven.count,
	                               sizeof(struct span));
	trace->span_count = loom->woven.count;
	trace_count_descendants(trace);
}

void weave(struct timelines *timelines, struct trace_set *set, double event_cost_ns)
{
	struct loom loom = {
		.timelines = timelines,
		.event_cost_ns = event_cost_ns,
		.maker = { .timelines = timelines, .arena = &set->arena },
	};
	vec_for_each(trace, &set->traces)
		note_visits(timelines, trace);
	vec_for_each(trace, &set->traces)
		weave_trace(&loom, trace);
	kernel_spans_free(&loom.maker);
	vec_free(&loom.woven);
	vec_free(&loom.open);
}
