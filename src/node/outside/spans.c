#include "node/outside/spans.h"

#include "node/call_span.h"
#include "trace/sampling.h"

#define FUNCTION_DEPTH_MAX 40 /* the innermost */
#define FUNCTION_SPANS_MAX 20000

struct builder {
	const struct outside_scene *scene;
	struct hot_spots *hot_spots;
	struct span_batch *batch;
	cover_list covers;

	const struct served *request;
	VEC(size_t) open; /* in the batch: the request's span, then those of the current stack */
	int64_t cursor_ns;
	pid_t tid; /* that worked for it last */
};

static struct span *open_at(const struct builder *builder, size_t depth)
{
	return &builder->batch->spans.items[builder->open.items[depth]];
}

/* Beneath the innermost open one. It is valid until the next is added. */
static struct span *add_child(struct builder *builder, const struct symbol *name, pid_t tid,
                              struct period period)
{
	const struct span *parent = open_at(builder, builder->open.count - 1);
	struct span child = {
		.trace = parent->trace,
		.id = hash_pair(builder->request->span, builder->batch->spans.count) ?: 1,
		.parent_id = parent->id,
		.start_ns = period.start_ns,
		.end_ns = period.end_ns,
		.name = name,
		.resource = parent->resource,
		.thread = tid,
		.flags = SPAN_WIDE_ID,
		.kind = SPAN_KIND_INTERNAL,
	};
	vec_push(&builder->batch->spans, child);
	return vec_last(&builder->batch->spans);
}

static size_t first_shown_frame(const struct named_stack *stack)
{
	size_t first = stack->depth;
	for (size_t shown = 0; first && shown < FUNCTION_DEPTH_MAX;)
		shown += stack->frames[--first].is_own;
	return first;
}

/* Has the spans of this stack cover the period. `sample` may be NULL. */
static void enter_stack(struct builder *builder, const struct stack_sample *sample, pid_t tid,
                        struct period period)
{
	static const struct named_stack none;
	const struct named_stack *stack = sample ? &sample->stack : &none;
	if (builder->batch->spans.count - builder->open.items[0] > FUNCTION_SPANS_MAX)
		stack = &none;
	size_t depth = 1;
	for (size_t i = first_shown_frame(stack); i < stack->depth; i++) {
		const struct hunt_frame *frame = &stack->frames[i];
		if (!frame->is_own)
			continue;
		struct span *span = depth < builder->open.count ? open_at(builder, depth) : NULL;
		if (span && span->name == frame->name && span->end_ns == period.start_ns) {
			span->end_ns = period.end_ns;
		} else {
			builder->open.count = depth;
			add_child(builder, frame->name, tid, period)->flags |= SPAN_SAMPLED;
			vec_push(&builder->open, builder->batch->spans.count - 1);
		}
		depth++;
	}
	builder->open.count = depth;
}

static void add_work(struct builder *builder, pid_t tid, struct period period)
{
	const struct outside_scene *scene = builder->scene;
	samples_cover(scene->samples, tid, timelines_find(scene->timelines, 0, tid), period,
	              &builder->covers);
	vec_for_each(cover, &builder->covers) {
		if (!period_ns(cover->period))
			continue;
		enter_stack(builder, cover->sample, tid, cover->period);
		hot_spots_add(builder->hot_spots, open_at(builder, 0)->resource->service,
		              &cover->sample->stack, period_ns(cover->period));
	}
}

static void add_absence(struct builder *builder, const struct stint *next, struct period period)
{
	const struct symbol *name = SYMBOL(SET_ASIDE_NAME);
	if (next->tid != builder->tid && !builder->request->goroutine)
		name = SYMBOL("(queue)");
	else if (next->was_crowded_out && !builder->request->goroutine)
		name = SYMBOL(OTHER_REQUESTS_NAME);
	builder->open.count = 1;
	add_child(builder, name, 0, period)->flags |= SPAN_SAMPLED;
}

/* Goes through its stints, and the times between them, from the cursor on. */
static void advance(struct builder *builder, int64_t until_ns)
{
	vec_for_each(stint, &builder->request->stints) {
		if (stint->period.end_ns < builder->cursor_ns || builder->cursor_ns >= until_ns)
			continue;
		struct period work = period_within(stint->period,
		                                   (struct period){ builder->cursor_ns, until_ns });
		struct period absence = { builder->cursor_ns, MIN(work.start_ns, until_ns) };
		if (period_ns(absence) || stint->tid != builder->tid)
			add_absence(builder, stint, absence);
		builder->tid = stint->tid;
		if (period_ns(work))
			add_work(builder, stint->tid, work);
		builder->cursor_ns = MAX(absence.end_ns, work.end_ns);
	}
	builder->cursor_ns = MAX(builder->cursor_ns, until_ns);
}

/* When its thread turned away while the call was out; else when the answer came. */
static int64_t set_aside_ns(const struct served *request, const struct outcall *call)
{
	vec_for_each(stint, &request->stints) {
		if (stint->period.end_ns >= call->sent_ns)
			return MIN(stint->period.end_ns, call->answered_ns);
	}
	return call->answered_ns;
}

/* A thread that waits for a peer that is not followed has a stack of its own for that. */
static void add_call(struct builder *builder, const struct outcall *call, int64_t end_ns)
{
	int64_t start_ns = call->callee ? call->sent_ns : set_aside_ns(builder->request, call);
	struct period period = { start_ns, call->answered_ns ? MIN(call->answered_ns, end_ns) : 0 };
	bool is_awaited = period.end_ns > MAX(start_ns, builder->cursor_ns);
	if (!is_awaited && !call->callee)
		return;
	if (is_awaited && start_ns >= builder->cursor_ns) {
		advance(builder, start_ns);
		const struct stack_sample *sample =
			samples_of_call(builder->scene->samples, call->tid, call->sent_ns);
		enter_stack(builder, sample, call->tid, period);
		if (sample)
			hot_spots_add(builder->hot_spots, open_at(builder, 0)->resource->service,
			              &sample->stack, period_ns(period));
	} else { /* beside another */
		builder->open.count = 1;
	}
	period.end_ns = MAX(period.end_ns, start_ns);
	struct span *span = add_child(builder, call->name, call->tid, period);
	span->id = call->span;
	span->kind = SPAN_KIND_CLIENT;
	span->flags |= call->answered_ns ? 0 : SPAN_ASYNC;
	if (call->callee) {
		const struct resource *callee =
			subjects_resource(builder->scene->subjects, call->callee);
		call_name_after_service(span, callee->service, &builder->batch->arena);
	}
	builder->cursor_ns = MAX(builder->cursor_ns, is_awaited ? period.end_ns : 0);
}

static void add_request(struct builder *builder, const struct served *request)
{
	struct span root = {
		.trace = request->trace,
		.id = request->span,
		.parent_id = request->parent_span,
		.start_ns = request->read_ns,
		.end_ns = MAX(served_end_ns(request), request->read_ns),
		.name = request->type,
		.resource = subjects_resource(builder->scene->subjects, request->pid),
		.thread = request->tid,
		.flags = SPAN_WIDE_ID,
		.kind = SPAN_KIND_SERVER,
		.status = request->has_failed ? SPAN_STATUS_ERROR : SPAN_STATUS_UNSET,
	};
	sampling_mark(&root, request->weight, &builder->batch->arena);
	builder->request = request;
	builder->cursor_ns = root.start_ns;
	builder->tid = request->tid;
	builder->open.count = 0;
	vec_push(&builder->open, builder->batch->spans.count);
	vec_push(&builder->batch->spans, root);
	vec_for_each(call, &request->calls) {
		if (call->sent_ns)
			add_call(builder, call, root.end_ns);
	}
	advance(builder, root.end_ns);
}

void spans_add(const struct outside_scene *scene, const served_list *requests,
               struct hot_spots *hot_spots, struct span_batch *out)
{
	struct builder builder = { .scene = scene, .hot_spots = hot_spots, .batch = out };
	vec_for_each(request, requests)
		add_request(&builder, *request);
	vec_free(&builder.covers);
	vec_free(&builder.open);
}
