#include "formats/writers/lanes.h"

#include <assert.h>

#include "base/map.h"

static int64_t find_origin(const struct trace *traces, size_t count)
{
	int64_t origin_ns = INT64_MAX;
	for (const struct trace *trace = traces; trace != traces + count; trace++) {
		for (uint32_t i = 0; i < trace->span_count; i++) {
			if (!(trace->spans[i].flags & SPAN_UNTIMED))
				origin_ns = MIN(origin_ns, trace->spans[i].start_ns);
		}
	}
	return origin_ns == INT64_MAX ? 0 : origin_ns;
}

/* Resources that differ only in other attributes share a process, as they would share its name. */
static uint32_t find_process(struct lanes *lanes, struct map *numbers,
                             const struct resource *resource)
{
	size_t fresh = lanes->processes.count;
	uint32_t number = map_get_or_add(numbers, (uintptr_t)resource->service,
	                                 (uintptr_t)resource->host, fresh);
	if (number == fresh)
		vec_push(&lanes->processes, (struct lane_process){ .resource = resource });
	return number;
}

/* A span without times shows as a sliver at its parent's start. */
static void set_times(struct lane_slice *slice, int64_t origin_ns)
{
	if (slice->span->flags & SPAN_UNTIMED) {
		slice->start_ns = slice->parent ? slice->parent->start_ns : 0;
		slice->end_ns = slice->start_ns;
	} else {
		slice->start_ns = slice->span->start_ns - origin_ns;
		slice->end_ns = slice->span->end_ns - origin_ns;
	}
	slice->filled_to_ns = slice->start_ns;
}

static bool fits_under(const struct lane_slice *slice, const struct lane_slice *parent)
{
	return slice->process == parent->process && slice->start_ns >= parent->filled_to_ns &&
	       slice->end_ns <= parent->end_ns;
}

static void add_trace(struct lanes *lanes, struct map *processes, const struct trace *trace)
{
	struct lane_slice *slices = lanes->slices + lanes->slice_count;
	for (uint32_t i = 0; i < trace->span_count; i++) {
		const struct span *span = &trace->spans[i];
		struct lane_slice *parent =
			span->parent == SPAN_NONE ? NULL : &slices[span->parent];
		struct lane_slice *slice = &slices[i];
		slice->span = span;
		slice->parent = parent;
		slice->process = find_process(lanes, processes, span->resource);
		set_times(slice, lanes->origin_ns);
		if (parent && fits_under(slice, parent))
			parent->filled_to_ns = slice->end_ns;
		else
			slice->starts_stack = true;
	}
	lanes->slice_count += trace->span_count;
}

struct stack_edge {
	int64_t time_ns;
	bool is_end;
	struct lane_slice *slice;
};

/* At one instant starts come first, so that no two stacks touch and an empty one starts in time. */
static int compare_edges(const void *left, const void *right)
{
	const struct stack_edge *a = left;
	const struct stack_edge *b = right;
	if (a->time_ns != b->time_ns)
		return COMPARE(a->time_ns, b->time_ns);
	if (a->is_end != b->is_end)
		return COMPARE(a->is_end, b->is_end);
	return COMPARE(a->slice, b->slice);
}

static void pass_edge(struct lanes *lanes, const struct stack_edge *edge)
{
	assert(lanes->processes.items);
	struct lane_process *process = &lanes->processes.items[edge->slice->process];
	if (edge->is_end)
		vec_push(&process->free_lanes, edge->slice->lane);
	else if (process->free_lanes.count)
		edge->slice->lane = process->free_lanes.items[--process->free_lanes.count];
	else
		edge->slice->lane = lanes->lane_count++;
}

static void assign_lanes(struct lanes *lanes)
{
	VEC(struct stack_edge) edges = { 0 };
	struct lane_slice *end = lanes->slices + lanes->slice_count;
	for (struct lane_slice *slice = lanes->slices; slice < end; slice++) {
		if (!slice->starts_stack)
			continue;
		vec_push(&edges, (struct stack_edge){ slice->start_ns, false, slice });
		vec_push(&edges, (struct stack_edge){ slice->end_ns, true, slice });
	}
	vec_sort(&edges, compare_edges);
	vec_for_each(edge, &edges)
		pass_edge(lanes, edge);
	vec_free(&edges);

	for (struct lane_slice *slice = lanes->slices; slice < end; slice++) {
		if (slice->parent && !slice->starts_stack)
			slice->lane = slice->parent->lane;
	}
}

struct lanes lanes_lay_out(const struct trace *traces, size_t count)
{
	size_t span_count = 0;
	for (size_t i = 0; i < count; i++)
		span_count += traces[i].span_count;

	struct lanes lanes = {
		.slices = NEW(struct lane_slice, span_count),
		.origin_ns = find_origin(traces, count),
	};
	struct map processes = { 0 };
	for (size_t i = 0; i < count; i++)
		add_trace(&lanes, &processes, &traces[i]);
	map_free(&processes);
	assign_lanes(&lanes);
	return lanes;
}

void lanes_free(struct lanes *lanes)
{
	vec_for_each(process, &lanes->processes)
		vec_free(&process->free_lanes);
	vec_free(&lanes->processes);
	free(lanes->slices);
}
