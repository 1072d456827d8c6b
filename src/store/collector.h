/* Copies the spans of a read to its result, within its caps, and notes what is cut. Set the first
 * three members and zero the rest. */
#pragma once

#include "base/map.h"
#include "store/store.h"

struct collector {
	struct store_caps caps; /* neither is 0 */
	struct span_batch *out;
	struct store_cut *cut;
	size_t span_count, bytes;
	struct map by_id;
	VEC(struct collected_trace) traces;
};

void collector_offer(struct collector *collector, const struct span *span);
void collector_free(struct collector *collector);
