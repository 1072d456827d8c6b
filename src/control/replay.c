#include "control/replay.h"

#include "base/map.h"
#include "base/vec.h"
#include "trace/naming.h"

#define RECORD_COST_NS 40
#define RECORD_BYTES 64
#define BATCH_MIN 16
#define BATCHES_MAX 4096
#define PASSES_MAX 100

struct replay {
	struct plane plane;
	const struct trace *traces;
	size_t count, next;
	uint32_t pass;
	int64_t period_ns, now_ns, switched_ns;
	bool has_begun;

	VEC(struct point) points;
	VEC(struct point_switch) switches; /* per point */
	struct map index;
	struct naming naming;

	uint8_t sample_depth; /* of the trace being played */
	double records;
	VEC(struct trace) batch;
	struct arena arena;
};

static uint32_t find_point(struct replay *replay, const struct span *span,
                           const struct attribute *attribute)
{
	struct point point = {
		.kind = attribute ? POINT_VARIABLE : POINT_SPAN,
		.service = span->resource->service,
		.name = attribute ? attribute->key : naming_operation(&replay->naming, span),
	};
	uint32_t index = map_get_or_add(&replay->index, point.service->hash + point.kind,
	                                point.name->hash, replay->points.count);
	if (index >= replay->points.count) {
		vec_push(&replay->points, point);
		vec_push(&replay->switches, (struct point_switch){ .point = index });
	}
	return index;
}

static void add_point(struct replay *replay, const struct span *span,
                      const struct attribute *attribute, bool in_skeleton)
{
	uint32_t index = find_point(replay, span, attribute);
	replay->points.items[index].skeleton |= in_skeleton;
}

static void list_points(struct replay *replay, const struct trace *trace)
{
	const struct span *root = trace->spans;
	const struct span *type_span = naming_type_span(trace);
	for (const struct span *span = root; span <= root + root->descendants; span++) {
		bool is_top = span == root || (span->parent == 0 && (root->flags & SPAN_SYNTHETIC));
		add_point(replay, span, NULL, is_top || span == type_span);
		for (uint32_t i = 0; i < span->attributes.count; i++) {
			const struct attribute *attribute = &span->attributes.items[i];
			add_point(replay, span, attribute,
			          span == type_span && naming_type_needs(span, attribute->key));
		}
	}
}

static bool is_recorded(void *context, const struct span *span, const struct attribute *attribute)
{
	struct replay *replay = context;
	uint32_t index = find_point(replay, span, attribute);
	struct point_switch state = replay->switches.items[index];
	return replay->points.items[index].skeleton ||
	       (state.on && state.sample_shift <= replay->sample_depth);
}

static int64_t offset_ns(const struct replay *replay)
{
	return replay->pass * replay->period_ns;
}

static void play(struct replay *replay, const struct trace *trace)
{
	uint64_t lot = hash_pair(trace->spans[0].trace.high, trace->spans[0].trace.low);
	replay->sample_depth = __builtin_ctzll(lot | UINT64_C(1) << SAMPLE_SHIFT_MAX);
	struct trace view = trace_view(trace, is_recorded, replay, &replay->arena);
	view.sample_depth = replay->sample_depth;
	for (uint32_t i = 0; i < view.span_count; i++) {
		struct span *span = &view.spans[i];
		span->start_ns += offset_ns(replay);
		span->end_ns += offset_ns(replay);
		replay->records += view.weight * (1 + span->attributes.count);
	}
	vec_push(&replay->batch, view);
}

static int64_t start_of(const struct replay *replay, size_t index)
{
	return replay->traces[index].spans[0].start_ns;
}

/* Requests that began together stay in one batch, so that a time tells the batches apart. */
static void play_batch(struct replay *replay)
{
	size_t end = replay->next + MAX(BATCH_MIN, replay->count / BATCHES_MAX);
	while (end < replay->count && start_of(replay, end) == start_of(replay, end - 1))
		end++;
	for (; replay->next < MIN(end, replay->count); replay->next++)
		play(replay, &replay->traces[replay->next]);
	if (replay->next)
		replay->now_ns = start_of(replay, replay->next - 1) + 1 + offset_ns(replay);
}

static int observe(struct plane *plane, struct observation *out, struct error *err)
{
	(void)err;
	struct replay *replay = (struct replay *)plane;
	replay->batch.count = 0;
	arena_free(&replay->arena);
	/* The first observation only lists the points, so that those pinned miss no request. */
	if (replay->has_begun)
		play_batch(replay);
	replay->has_begun = true;

	*out = (struct observation){
		.points = replay->points.items,
		.point_count = replay->points.count,
		.traces = replay->batch.items,
		.trace_count = replay->batch.count,
		.now_ns = replay->now_ns,
		.settled_ns = replay->now_ns,
		.switched_ns = replay->switched_ns,
		.usage = { RECORD_COST_NS, RECORD_BYTES, .records = (uint64_t)replay->records },
		.last = replay->next == replay->count,
		.period_ns = replay->period_ns,
	};
	return 0;
}

static void apply(struct plane *plane, const struct point_switch *switches, size_t count)
{
	struct replay *replay = (struct replay *)plane;
	for (size_t i = 0; i < count; i++)
		replay->switches.items[switches[i].point] = switches[i];
	replay->switched_ns = replay->now_ns;
}

struct replay *replay_new(const struct trace *traces, size_t count)
{
	struct replay *replay = NEW(struct replay, 1);
	*replay = (struct replay){ .plane = { .observe = observe, .apply = apply },
		                   .traces = traces,
		                   .count = count };
	/* Requests without times sort first, and are no part of the recording's length. */
	size_t first = 0;
	while (first + 1 < count && (traces[first].spans[0].flags & SPAN_UNTIMED))
		first++;
	replay->now_ns = count ? start_of(replay, first) : 0;
	replay->period_ns = (count ? start_of(replay, count - 1) : 0) + 1 - replay->now_ns;
	for (size_t i = 0; i < count; i++)
		list_points(replay, &traces[i]);
	return replay;
}

void replay_free(struct replay *replay)
{
	vec_free(&replay->points);
	vec_free(&replay->switches);
	vec_free(&replay->batch);
	map_free(&replay->index);
	naming_free(&replay->naming);
	arena_free(&replay->arena);
	free(replay);
}

struct plane *replay_as_plane(struct replay *replay)
{
	return &replay->plane;
}

bool replay_rewind(struct replay *replay)
{
	if (replay->pass + 1 == PASSES_MAX || replay->period_ns > TIME_MAX_NS - replay->now_ns)
		return false;
	replay->pass++;
	replay->next = 0;
	return true;
}

uint32_t replay_passes(const struct replay *replay)
{
	return replay->pass + 1;
}
