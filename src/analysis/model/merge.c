#include "analysis/model/relations.h"

struct vertex {
	VEC(uint32_t) successors;
	uint32_t visit;   /* the search that last came by */
	uint32_t waiting; /* predecessors that have no depth yet */
	uint32_t depth;   /* the length of the longest way to it */
};

/* The relations that are kept so far, between names. */
struct graph {
	struct map index;
	VEC(struct vertex) vertices;
	VEC(uint32_t) pending;
	uint32_t visit;
};

struct ranked_relation {
	uint32_t second_depth;
	struct relation relation;
};

static uint32_t vertex_of(struct graph *graph, const struct symbol *name)
{
	uint32_t vertex = map_get_or_add(&graph->index, name->hash, 0, graph->vertices.count);
	if (vertex == graph->vertices.count)
		vec_push(&graph->vertices, (struct vertex){ 0 });
	return vertex;
}

static bool reaches(struct graph *graph, uint32_t from, uint32_t to)
{
	graph->visit++;
	graph->pending.count = 0;
	vec_push(&graph->pending, from);
	while (graph->pending.count) {
		uint32_t current = graph->pending.items[--graph->pending.count];
		struct vertex *vertex = &graph->vertices.items[current];
		if (current == to)
			return true;
		if (vertex->visit == graph->visit)
			continue;
		vertex->visit = graph->visit;
		vec_for_each(next, &vertex->successors)
			vec_push(&graph->pending, *next);
	}
	return false;
}

static bool add_unless_cyclic(struct graph *graph, const struct relation *relation)
{
	uint32_t from = vertex_of(graph, relation->first);
	uint32_t to = vertex_of(graph, relation->second);
	if (reaches(graph, to, from))
		return false;
	vec_push(&graph->vertices.items[from].successors, to);
	graph->vertices.items[to].waiting++;
	return true;
}

static void find_depths(struct graph *graph)
{
	graph->pending.count = 0;
	for (uint32_t i = 0; i < graph->vertices.count; i++) {
		if (!graph->vertices.items[i].waiting)
			vec_push(&graph->pending, i);
	}
	for (size_t i = 0; i < graph->pending.count; i++) {
		const struct vertex *vertex = &graph->vertices.items[graph->pending.items[i]];
		vec_for_each(index, &vertex->successors) {
			struct vertex *next = &graph->vertices.items[*index];
			next->depth = MAX(next->depth, vertex->depth + 1);
			if (!--next->waiting)
				vec_push(&graph->pending, *index);
		}
	}
}

static int compare_names(const struct relation *a, const struct relation *b)
{
	int order = strcmp(a->first->text, b->first->text);
	return order ? order : strcmp(a->second->text, b->second->text);
}

static int compare_supports(const void *left, const void *right)
{
	const struct relation *a = left;
	const struct relation *b = right;
	return a->support != b->support ? COMPARE(b->support, a->support) : compare_names(a, b);
}

static int compare_ranks(const void *left, const void *right)
{
	const struct ranked_relation *a = left;
	const struct ranked_relation *b = right;
	if (a->second_depth != b->second_depth)
		return COMPARE(a->second_depth, b->second_depth);
	if (a->relation.second != b->relation.second)
		return strcmp(a->relation.second->text, b->relation.second->text);
	return compare_names(&a->relation, &b->relation);
}

static uint32_t depth_of(struct graph *graph, const struct symbol *name)
{
	uint32_t vertex = vertex_of(graph, name);
	return graph->vertices.items[vertex].depth;
}

static void sort_by_depth(relation_list *relations, struct graph *graph)
{
	find_depths(graph);
	VEC(struct ranked_relation) ranked = { 0 };
	vec_for_each(relation, relations)
		vec_push(&ranked,
		         (struct ranked_relation){ depth_of(graph, relation->second), *relation });
	vec_sort(&ranked, compare_ranks);
	for (size_t i = 0; i < ranked.count; i++)
		relations->items[i] = ranked.items[i].relation;
	vec_free(&ranked);
}

void relations_merge(relation_list *relations, bool is_directed)
{
	struct graph graph = { 0 };
	struct map pairs = { 0 };
	uint32_t kept = 0;
	vec_sort(relations, compare_supports);
	for (uint32_t i = 0; i < relations->count; i++) {
		struct relation relation = relations->items[i];
		if (!is_directed && strcmp(relation.first->text, relation.second->text) > 0) {
			relation.first = relations->items[i].second;
			relation.second = relations->items[i].first;
		}
		if (map_get_or_add(&pairs, relation.first->hash, relation.second->hash, i) == i &&
		    (!is_directed || add_unless_cyclic(&graph, &relation)))
			relations->items[kept++] = relation;
	}
	relations->count = kept;
	sort_by_depth(relations, &graph);

	vec_for_each(vertex, &graph.vertices)
		vec_free(&vertex->successors);
	vec_free(&graph.vertices);
	vec_free(&graph.pending);
	map_free(&graph.index);
	map_free(&pairs);
}
