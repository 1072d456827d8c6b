/* Reads traces by their ids, in portions of bounded size. */
#pragma once

#include "store/store.h"

/* A zeroed one is ready. */
struct fetched {
	struct trace_set set; /* assembled, with times as they were sent */
	struct store_cut cut;
	struct warnings repairs;
};

/* Reads the traces of the first rows: as many as have about `max_spans`, and at least one. Returns
 * how many rows that was, or a negative errno. `out` must be freed either way. */
ptrdiff_t fetch_portion(struct store *store, const struct request_row *rows, size_t count,
                        size_t max_spans, struct fetched *out, struct error *err);
bool fetched_is_cut(const struct fetched *fetched, struct trace_id id);
void fetched_free(struct fetched *fetched);
