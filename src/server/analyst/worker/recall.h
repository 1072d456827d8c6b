/* Which traces already have a row, so that a late span is known for one. It remembers the last two
 * to four million, by fingerprints. A zeroed one is ready. */
#pragma once

#include "trace/span.h"

struct recall {
	uint32_t *recent, *older; /* hash tables, in which 0 is a free slot */
	size_t recent_count;
	/* The latest start among all traces, among those before `recent`, and among the forgotten.
	 */
	int64_t newest_ns, newest_older_ns, newest_forgotten_ns;
};

/* Remembers the trace, and returns whether it did before. It may, very rarely, say so wrongly. */
bool recall_note(struct recall *recall, struct trace_id id, int64_t start_ns);
void recall_free(struct recall *recall);
