/* Makes the kernel spans for a piece of one span's own time. */
#pragma once

#include "assemble/kernel/waker_path.h"
#include "base/map.h"
#include "trace/trace.h"

typedef VEC(struct span) span_list;

/* Set the first two and zero the rest. */
struct kernel_spans {
	const struct timelines *timelines;
	struct arena *arena; /* gets the attributes */
	struct waker_path path;
	VEC(struct state_piece) pieces, inner_pieces;
	VEC(const struct symbol *) names;
	struct map name_index, piece_index;
};

/* Appends them to `out` in depth-first order, as children of out->items[parent]. */
void kernel_spans_add(struct kernel_spans *maker, const struct timeline *thread,
                      struct period period, uint32_t parent, span_list *out);
void kernel_spans_free(struct kernel_spans *maker);
