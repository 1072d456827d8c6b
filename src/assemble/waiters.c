#include "assemble/waiters.h"

/* A span's children within its own process, as a list. */
struct family {
	struct span *first_child, *next_sibling;
};

struct tree {
	const struct map *by_id;
	struct span *spans;
	size_t first, end;
	struct family *families; /* from `first` on; NULL until needed */
};

static struct span *parent_of(const struct tree *tree, const struct span *span)
{
	uint32_t index = map_get(tree->by_id, span->parent_id, 0);
	return index == MAP_MISSING ? NULL : &tree->spans[index];
}

static struct family *family_of(const struct tree *tree, const struct span *span)
{
	return &tree->families[span - &tree->spans[tree->first]];
}

static void list_families(struct tree *tree)
{
	tree->families = NEW(struct family, tree->end - tree->first);
	for (struct span *span = &tree->spans[tree->first]; span < &tree->spans[tree->end];
	     span++) {
		struct span *parent = parent_of(tree, span);
		if (!parent || parent->resource != span->resource ||
		    span->kind == SPAN_KIND_SERVER || span->kind == SPAN_KIND_CLIENT ||
		    (span->flags & SPAN_ASYNC))
			continue;
		family_of(tree, span)->next_sibling = family_of(tree, parent)->first_child;
		family_of(tree, parent)->first_child = span;
	}
}

/* The child that was open for most of the callee's time; NULL if none or several were. */
static struct span *waiter_among_children(const struct tree *tree, const struct span *parent,
                                          const struct span *callee)
{
	struct span *waiter = NULL;
	for (struct span *child = family_of(tree, parent)->first_child; child;
	     child = family_of(tree, child)->next_sibling) {
		int64_t shared_ns =
			MIN(child->end_ns, callee->end_ns) - MAX(child->start_ns, callee->start_ns);
		if (shared_ns <= span_duration_ns(callee) / 2)
			continue;
		if (waiter)
			return NULL;
		waiter = child;
	}
	return waiter;
}

void waiters_adopt_callees(const struct map *by_id, struct span *spans, size_t first, size_t end)
{
	struct tree tree = { by_id, spans, first, end, .families = NULL };
	for (struct span *callee = &spans[first]; callee < &spans[end]; callee++) {
		struct span *parent =
			callee->kind == SPAN_KIND_SERVER ? parent_of(&tree, callee) : NULL;
		if (!parent || parent->kind != SPAN_KIND_CLIENT)
			continue;
		if (!tree.families)
			list_families(&tree);
		while ((parent = waiter_among_children(&tree, parent, callee)))
			callee->parent_id = parent->id;
	}
	free(tree.families);
}
