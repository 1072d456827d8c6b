#include "analysis/compare/call_tree.h"

#define CALL_PATHS_MAX 1000

struct context_time {
	uint32_t context;
	struct figures time_ns, own_ns;
};

static void add_figures(struct figures *sum, struct figures part)
{
	sum->before += part.before;
	sum->after += part.after;
}

/* One for each context. The caller frees them. */
static struct context_time *time_contexts(const struct edge_table *table,
                                          const struct figures *edge_times_ns)
{
	struct context_time *times = NEW(struct context_time, table->contexts.count);
	for (size_t i = 0; i < table->edges.count; i++)
		add_figures(&times[table->edges.items[i].context].own_ns, edge_times_ns[i]);
	/* A caller is seen, and so numbered, before its callees. */
	for (uint32_t i = table->contexts.count; i-- > 0;) {
		uint32_t parent = table->contexts.items[i].parent;
		times[i].context = i;
		add_figures(&times[i].time_ns, times[i].own_ns);
		if (parent != INDEX_NONE)
			add_figures(&times[parent].time_ns, times[i].time_ns);
	}
	return times;
}

static double longer_ns(const struct context_time *time)
{
	return MAX(time->time_ns.before, time->time_ns.after);
}

/* No callee outranks its caller, so the list is a tree wherever it is cut. */
static int compare_times(const void *left, const void *right)
{
	const struct context_time *a = left;
	const struct context_time *b = right;
	return COMPARE(longer_ns(b), longer_ns(a)) ?: COMPARE(a->context, b->context);
}

void call_tree_list(const struct edge_table *table, const struct figures *edge_times_ns,
                    struct comparison *comparison)
{
	size_t count = table->contexts.count;
	struct context_time *times = time_contexts(table, edge_times_ns);
	array_sort(times, count, sizeof(*times), compare_times);

	uint32_t *positions = NEW(uint32_t, count);
	for (uint32_t i = 0; i < MIN(count, CALL_PATHS_MAX) && longer_ns(&times[i]) > 0; i++) {
		struct context context = table->contexts.items[times[i].context];
		struct timed_call path = {
			.frame = edge_table_frame(table, context.operation),
			.parent = context.parent == INDEX_NONE ? CALLER_NONE
			                                       : positions[context.parent],
			.time_ns = times[i].time_ns,
			.own_ns = times[i].own_ns,
		};
		positions[times[i].context] = i;
		vec_push(&comparison->call_tree, path);
	}
	free(positions);
	free(times);
}
