#include "formats/ctf/library/merge.h"

#include "formats/ctf/library/cursor.h"

struct merge {
	struct cursor *cursors;
	VEC(struct cursor *) heap; /* those that have an item, the earliest first */
	bool has_lent_first;
};

static bool is_earlier(const struct cursor *a, const struct cursor *b)
{
	return a->item.time_ns != b->item.time_ns ? a->item.time_ns < b->item.time_ns : a < b;
}

static void sift_down(struct merge *merge, size_t index)
{
	struct cursor **heap = merge->heap.items;
	for (size_t child = 2 * index + 1; child < merge->heap.count; child = 2 * index + 1) {
		child += child + 1 < merge->heap.count && is_earlier(heap[child + 1], heap[child]);
		if (!is_earlier(heap[child], heap[index]))
			return;
		struct cursor *later = heap[index];
		heap[index] = heap[child];
		heap[child] = later;
		index = child;
	}
}

struct merge *merge_new(struct ctf_traces *traces, struct warnings *warnings)
{
	size_t count = 0;
	vec_for_each(trace, &traces->list)
		count += graph_stream_count(trace->graph);
	struct merge *merge = NEW(struct merge, 1);
	merge->cursors = NEW(struct cursor, count);

	struct cursor *cursor = merge->cursors;
	for (size_t i = 0; i < traces->list.count; i++) {
		struct ctf_trace *trace = &traces->list.items[i];
		for (size_t stream = 0; stream < graph_stream_count(trace->graph); stream++) {
			*cursor = (struct cursor){
				.trace = trace,
				.stream = stream,
				.warnings = warnings,
				.item.trace = i,
			};
			if (cursor_advance(cursor))
				vec_push(&merge->heap, cursor);
			cursor++;
		}
	}
	for (size_t i = merge->heap.count; i--;)
		sift_down(merge, i);
	return merge;
}

void merge_free(struct merge *merge)
{
	vec_for_each(cursor, &merge->heap)
		bt_message_put_ref((*cursor)->message);
	vec_free(&merge->heap);
	free(merge->cursors);
	free(merge);
}

const struct item *merge_next(struct merge *merge)
{
	if (merge->has_lent_first && merge->heap.count) {
		if (!cursor_advance(merge->heap.items[0]))
			merge->heap.items[0] = merge->heap.items[--merge->heap.count];
		sift_down(merge, 0);
	}
	merge->has_lent_first = true;
	return merge->heap.count ? &merge->heap.items[0]->item : NULL;
}
