#include "analysis/anomalies/flows.h"

/* Memory that is reused from one flow to the next. */
struct scratch {
	VEC(uint32_t) span_paths;
	VEC(struct visit) visits;
};

static uint32_t find_path(struct flow_table *table, uint32_t caller, const struct span *span)
{
	struct frame frame = { span->resource->service, naming_operation(&table->naming, span) };
	uint64_t key = hash_pair(frame.service->hash, frame.name->hash);
	uint32_t index = map_get_or_add(&table->path_index, caller, key, table->paths.count);
	if (index < table->paths.count)
		return index;

	struct call_path path = { .frame = frame, .caller = caller };
	if (caller != PATH_NONE) {
		path.depth = table->paths.items[caller].depth + 1;
		path.is_ignored =
			patterns_name_point(&table->config->ignored, frame.service, frame.name);
	}
	vec_push(&table->paths, path);
	return index;
}

static int64_t end_of(const struct flow *flow, const struct span *span)
{
	bool is_open = (span->flags & SPAN_UNFINISHED) && !(span->flags & SPAN_UNTIMED);
	return is_open ? flow->last_seen_ns : span->end_ns;
}

/* The time in which none of the children that it waits for is running. */
static int64_t own_time_ns(const struct flow *flow, uint32_t index)
{
	const struct span *spans = flow->trace->spans;
	if (spans[index].flags & SPAN_SYNTHETIC)
		return 0;
	int64_t end_ns = end_of(flow, &spans[index]);
	int64_t reached_ns = spans[index].start_ns;
	int64_t own_ns = 0;
	span_for_each_child(child, flow->trace, index) {
		if (spans[child].flags & (SPAN_ASYNC | SPAN_UNTIMED))
			continue;
		own_ns += MAX(0, MIN(spans[child].start_ns, end_ns) - reached_ns);
		reached_ns = MAX(reached_ns, end_of(flow, &spans[child]));
	}
	own_ns += MAX(0, end_ns - reached_ns);
	return MAX(0, own_ns - spans[index].probe_cost_ns);
}

/* Lists a visit for each span, with nanoseconds in place of its share. */
static void list_spans(struct flow_table *table, struct flow *flow, struct scratch *scratch)
{
	const struct trace *trace = flow->trace;
	vec_reserve(&scratch->span_paths, trace->span_count);
	uint32_t *paths = scratch->span_paths.items;
	scratch->visits.count = 0;
	for (uint32_t i = 0; i < trace->span_count; i++) {
		const struct span *span = &trace->spans[i];
		uint32_t caller = span->parent == SPAN_NONE ? PATH_NONE : paths[span->parent];
		paths[i] = find_path(table, caller, span);
		if (table->paths.items[paths[i]].is_ignored) {
			i += span->descendants;
			continue;
		}
		struct visit visit = {
			.path = paths[i],
			.span = i,
			.share = (float)own_time_ns(flow, i),
			.is_unfinished = span->flags & SPAN_UNFINISHED,
		};
		flow->total_ns += visit.share;
		vec_push(&scratch->visits, visit);
	}
}

static int compare_paths(const void *left, const void *right)
{
	return COMPARE(((const struct visit *)left)->path, ((const struct visit *)right)->path);
}

static void merge_visits(struct flow_table *table, struct flow *flow, struct scratch *scratch)
{
	vec_sort(&scratch->visits, compare_paths);
	struct visit *merged = scratch->visits.items;
	uint32_t count = 0;
	vec_for_each(visit, &scratch->visits) {
		visit->share = (float)(visit->share / MAX(flow->total_ns, 1));
		if (!count || merged[count - 1].path != visit->path) {
			flow->coverage_hash = hash_pair(flow->coverage_hash, visit->path + 1);
			merged[count++] = *visit;
			continue;
		}
		struct visit *known = &merged[count - 1];
		known->span = MIN(known->span, visit->span);
		known->share += visit->share;
		known->is_unfinished |= visit->is_unfinished;
	}
	flow->visits = arena_duplicate(&table->arena, merged, count, sizeof(*merged));
	flow->visit_count = count;
}

void flow_table_add(struct flow_table *table, const struct trace *traces, size_t count,
                    bool are_good)
{
	struct scratch scratch = { 0 };
	for (size_t i = 0; i < count; i++) {
		struct flow flow = {
			.trace = &traces[i],
			.type = naming_request_type(&table->naming, &traces[i]),
			.is_good = are_good,
		};
		for (uint32_t span = 0; span < traces[i].span_count; span++)
			flow.last_seen_ns = MAX(flow.last_seen_ns, traces[i].spans[span].end_ns);
		list_spans(table, &flow, &scratch);
		merge_visits(table, &flow, &scratch);
		vec_push(&table->flows, flow);
	}
	vec_free(&scratch.span_paths);
	vec_free(&scratch.visits);
}

void flow_table_free(struct flow_table *table)
{
	vec_free(&table->flows);
	vec_free(&table->paths);
	map_free(&table->path_index);
	naming_free(&table->naming);
	arena_free(&table->arena);
}

const struct visit *flow_visit(const struct flow *flow, uint32_t path)
{
	struct visit key = { .path = path };
	return bsearch(&key, flow->visits, flow->visit_count, sizeof(key), compare_paths);
}

double flow_own_ns(const struct flow *flow, uint32_t path)
{
	const struct visit *visit = flow_visit(flow, path);
	return visit ? visit->share * flow->total_ns : 0;
}

double flow_span_ns(const struct flow *flow, uint32_t span)
{
	const struct span *timed = &flow->trace->spans[span];
	return (double)(end_of(flow, timed) - timed->start_ns);
}
