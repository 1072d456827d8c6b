#include "node/hunt/portrait.h"

#include "node/process_resource.h"

#define NESTING_MAX 64

struct painter {
	VEC(struct span) spans;
	struct arena arena;
};

struct interval {
	int64_t start_ns, end_ns;
};

static void set_attributes(struct painter *painter, const struct attribute *items, uint32_t count)
{
	vec_last(&painter->spans)->attributes =
		(struct attributes){ arena_duplicate(&painter->arena, items, count, sizeof(*items)),
		                     count };
}

static struct span_extras *extras_of(struct arena *arena, const struct lead_up *lead_up)
{
	struct span_event *events = ARENA_NEW(arena, struct span_event, lead_up->count);
	for (size_t i = 0; i < lead_up->count; i++) {
		events[i].time_ns = lead_up->events[i].time_ns;
		events[i].name = arena_printf(arena, "took up %s", lead_up->events[i].name->text);
	}
	struct span_extras *extras = ARENA_NEW(arena, struct span_extras, 1);
	*extras = (struct span_extras){ .events = events, .event_count = lead_up->count };
	return extras;
}

static void add_root(struct painter *painter, struct hunt_thread thread,
                     struct hunt_request request, struct interval time,
                     const struct lead_up *lead_up)
{
	uint64_t seed = hash_pair(hash_pair(thread.tid, request.number), time.start_ns);
	struct span root = {
		.trace = { seed, hash_pair(seed, time.end_ns) },
		.id = seed / 2 + 1,
		.start_ns = time.start_ns,
		.end_ns = time.end_ns,
		.name = request.type ?: SYMBOL(OUTSIDE_NAME),
		.resource = process_resource(thread.service, NULL, thread.pid),
		.extras = extras_of(&painter->arena, lead_up),
		.thread = thread.tid,
		.parent = SPAN_NONE,
		.flags = SPAN_WIDE_ID,
		.kind = request.type ? SPAN_KIND_SERVER : SPAN_KIND_INTERNAL,
	};
	vec_push(&painter->spans, root);
	struct id_text recorded = trace_id_text(request.trace, true);
	struct attribute marks[] = {
		attribute_bool(SYMBOL("pythia.from_samples"), true),
		attribute_string(&painter->arena, SYMBOL("pythia.recorded_as"),
		                 slice_of(recorded.text)),
	};
	set_attributes(painter, marks, trace_id_is_zero(request.trace) ? 1 : 2);
}

static uint32_t add_child(struct painter *painter, uint32_t parent, const struct symbol *name,
                          struct interval time)
{
	const struct span *above = &painter->spans.items[parent];
	struct span span = {
		.trace = above->trace,
		.id = painter->spans.items[0].id + painter->spans.count,
		.parent_id = above->id,
		.start_ns = time.start_ns,
		.end_ns = time.end_ns,
		.name = name,
		.resource = above->resource,
		.thread = above->thread,
		.parent = parent,
		.flags = SPAN_WIDE_ID,
		.kind = SPAN_KIND_INTERNAL,
	};
	vec_push(&painter->spans, span);
	return painter->spans.count - 1;
}

static const struct symbol *name_of_state(struct arena *arena, const struct hunt_sample *sample)
{
	const struct symbol *call = sample->system_call;
	return symbol_of(arena_printf(arena, "(%s%s%s)", wait_name(sample->wait),
	                              call ? " in " : "", call ? call->text : ""));
}

/* The spans that the latest sample lay in, outermost first, from the one that they hang from. */
struct nest {
	uint32_t spans[NESTING_MAX + 2];
	size_t depth;
};

/* Prolongs the span at this level, if it has the name. Returns whether it had to begin one. */
static bool paint(struct painter *painter, struct nest *nest, size_t level,
                  const struct symbol *name, struct interval time)
{
	if (level < nest->depth && painter->spans.items[nest->spans[level]].name == name) {
		painter->spans.items[nest->spans[level]].end_ns = time.end_ns;
		return false;
	}
	nest->spans[level] = add_child(painter, nest->spans[level - 1], name, time);
	nest->depth = level + 1;
	return true;
}

static void paint_sample(struct painter *painter, struct nest *nest,
                         const struct hunt_sample *sample, struct interval time)
{
	size_t level = 1;
	for (size_t i = 0; i < sample->depth && level <= NESTING_MAX; i++) {
		if (hunt_frame_is_shown(sample, i))
			paint(painter, nest, level++, sample->frames[i].name, time);
	}
	if (sample->wait &&
	    paint(painter, nest, level++, name_of_state(&painter->arena, sample), time)) {
		struct attribute wait = attribute_string(&painter->arena, WAIT_KEY,
		                                         slice_of(wait_name(sample->wait)));
		set_attributes(painter, &wait, 1);
		vec_last(&painter->spans)->flags |= SPAN_KERNEL;
	}
	nest->depth = level;
}

/* A flame chart beneath the latest span, and within its time. */
static void paint_samples(struct painter *painter, const struct spell *spell)
{
	struct nest nest = { { painter->spans.count - 1 }, 1 };
	struct interval left = { vec_last(&painter->spans)->start_ns,
		                 vec_last(&painter->spans)->end_ns };
	for (size_t i = 0; i < spell->sample_count; i++) {
		const struct hunt_sample *sample = &spell->samples[i];
		struct interval time = { MAX(sample->time_ns, left.start_ns),
			                 MIN(sample->time_ns + sample->weight_ns, left.end_ns) };
		if (time.end_ns <= time.start_ns)
			continue;
		paint_sample(painter, &nest, sample, time);
		left.start_ns = time.end_ns;
	}
}

static struct portrait finish(struct painter *painter)
{
	struct trace trace = { .span_count = painter->spans.count, .weight = 1 };
	trace.spans = arena_duplicate(&painter->arena, painter->spans.items, trace.span_count,
	                              sizeof(struct span));
	vec_free(&painter->spans);
	trace_count_descendants(&trace);
	return (struct portrait){ trace, painter->arena };
}

struct portrait portrait_of_spell(const struct spell *spell)
{
	struct painter painter = { 0 };
	add_root(&painter, spell->thread, spell->request,
	         (struct interval){ spell->start_ns, spell->end_ns }, &spell->lead_up);
	paint_samples(&painter, spell);
	return finish(&painter);
}

static void paint_culprit(struct painter *painter, const struct episode *culprit,
                          struct interval time)
{
	const struct spell *spell = &culprit->spell;
	const struct symbol *type = spell->request.type;
	const char *name = arena_printf(&painter->arena, "(queued behind %s)",
	                                type ? type->text : "work outside any request");
	time = (struct interval){ MAX(time.start_ns, spell->start_ns),
		                  MIN(time.end_ns, spell->end_ns) };
	add_child(painter, 0, symbol_of(name), time);
	struct attribute trace =
		attribute_string(&painter->arena, BLOCKER_TRACE_KEY, slice_of(culprit->trace.text));
	set_attributes(painter, &trace, trace.length > 0);
	paint_samples(painter, spell);
}

struct portrait portrait_of_late_request(const struct late_request *late,
                                         const struct episode *culprit)
{
	struct painter painter = { 0 };
	struct interval time = { late->arrived_ns, late->answered_ns };
	add_root(&painter, late->thread, late->request, time, &(struct lead_up){ 0 });
	if (culprit)
		paint_culprit(&painter, culprit, time);
	if (!culprit && late->read_ns > late->arrived_ns)
		add_child(&painter, 0, SYMBOL(SOCKET_QUEUE_NAME),
		          (struct interval){ late->arrived_ns, late->read_ns });
	return finish(&painter);
}

void portrait_free(struct portrait *portrait)
{
	arena_free(&portrait->arena);
	*portrait = (struct portrait){ 0 };
}
