/* What was read from sources that hold events rather than spans. A zeroed one is empty and ready.
 */
#pragma once

#include "base/symbol.h"
#include "base/vec.h"

struct event_count {
	const struct symbol *name;
	uint64_t count;
};

struct event_counts {
	size_t ctf_traces; /* 0 if there was no such source */
	uint64_t total;
	uint64_t discarded, discarded_packets; /* by the tracer */
	bool has_times;
	int64_t first_ns, last_ns;
	VEC(struct event_count) by_name; /* the most frequent first */
};
