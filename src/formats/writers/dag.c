#include "formats/writers/dag.h"

/* The start or the end of a child. */
struct dag_boundary {
	int64_t time_ns;
	enum {
		ENDS_SPAN,
		BOUNDS_EMPTY_SPAN,
		STARTS_SPAN
	} rank; /* the order within one instant */
	struct dag_point point;
};

static struct dag_point start_of(uint32_t span)
{
	return (struct dag_point){ span, false };
}

static struct dag_point end_of(uint32_t span)
{
	return (struct dag_point){ span, true };
}

static void add_edge(struct dag *dag, struct dag_point from, struct dag_point to,
                     enum dag_edge_kind kind)
{
	vec_push(&dag->edges, (struct dag_edge){ .from = from, .to = to, .kind = kind });
}

static void add_critical_path(struct dag *dag, const struct trace *trace)
{
	bool *is_critical = vec_reserve(&dag->is_critical, trace->span_count);
	memset(is_critical, 0, trace->span_count * sizeof(bool));
	critical_path_find(&dag->path, trace, 0);
	vec_for_each(segment, &dag->path.segments) {
		is_critical[segment->span] = true;
		struct dag_edge edge = {
			.from = segment->after == SPAN_NONE ? start_of(segment->span)
			                                    : end_of(segment->after),
			.to = segment->before == SPAN_NONE ? end_of(segment->span)
			                                   : start_of(segment->before),
			.kind = DAG_CRITICAL,
			.duration_ns = segment->duration_ns,
		};
		vec_push(&dag->edges, edge);
	}
}

static int compare_boundaries(const void *left, const void *right)
{
	const struct dag_boundary *a = left;
	const struct dag_boundary *b = right;
	if (a->time_ns != b->time_ns)
		return COMPARE(a->time_ns, b->time_ns);
	if (a->rank != b->rank)
		return COMPARE(a->rank, b->rank);
	if (a->point.span != b->point.span)
		return COMPARE(a->point.span, b->point.span);
	return COMPARE(a->point.is_end, b->point.is_end);
}

static void add_boundaries(struct dag *dag, const struct span *span, uint32_t index)
{
	struct dag_boundary start = { span->start_ns, STARTS_SPAN, start_of(index) };
	struct dag_boundary end = { span->end_ns, ENDS_SPAN, end_of(index) };
	if (span->start_ns == span->end_ns)
		start.rank = end.rank = BOUNDS_EMPTY_SPAN;
	vec_push(&dag->boundaries, start);
	vec_push(&dag->boundaries, end);
}

/* A point follows the latest one before it, and joins the branches that have ended since the last
 * join. The critical path has already given its own points their first edge. */
static void join_at(struct dag *dag, struct dag_point point, struct dag_point latest)
{
	bool follows_latest = dag->is_critical.items[point.span];
	vec_for_each(branch, &dag->unjoined) {
		add_edge(dag, end_of(*branch), point, DAG_AWAITED);
		follows_latest |= *branch == latest.span;
	}
	dag->unjoined.count = 0;
	if (!follows_latest)
		add_edge(dag, latest, point, DAG_AWAITED);
}

/* A child that outlives its parent is a dead end, unless the critical path has clipped it. */
static void order_children(struct dag *dag, const struct trace *trace, uint32_t parent)
{
	struct dag_point latest = start_of(parent);
	vec_sort(&dag->boundaries, compare_boundaries);
	vec_for_each(boundary, &dag->boundaries) {
		struct dag_point point = boundary->point;
		bool is_critical = dag->is_critical.items[point.span];
		bool is_dead_end = !is_critical &&
		                   trace->spans[point.span].end_ns > trace->spans[parent].end_ns;
		if (is_dead_end) {
			if (!point.is_end)
				add_edge(dag, latest, point, DAG_AWAITED);
		} else if (!point.is_end) {
			join_at(dag, point, latest);
		} else {
			latest = point;
			if (!is_critical)
				vec_push(&dag->unjoined, point.span);
		}
	}
	join_at(dag, end_of(parent), latest);
}

static void add_children(struct dag *dag, const struct trace *trace, uint32_t parent)
{
	dag->boundaries.count = 0;
	span_for_each_child(child, trace, parent) {
		const struct span *span = &trace->spans[child];
		if (span->flags & (SPAN_ASYNC | SPAN_UNTIMED))
			add_edge(dag, start_of(parent), start_of(child), DAG_ASYNC);
		else
			add_boundaries(dag, span, child);
	}
	order_children(dag, trace, parent);
}

void dag_build(struct dag *dag, const struct trace *trace)
{
	dag->edges.count = 0;
	add_critical_path(dag, trace);
	for (uint32_t i = 0; i < trace->span_count; i++)
		add_children(dag, trace, i);
}

void dag_free(struct dag *dag)
{
	vec_free(&dag->edges);
	vec_free(&dag->is_critical);
	critical_path_free(&dag->path);
	vec_free(&dag->boundaries);
	vec_free(&dag->unjoined);
}
