#include "server/analyst/fetch.h"

#include "server/analyst/bounds.h"

/* A row's count may be out of date, so the store gets a cap too, which leaves room for that. */
static int read_whole(struct store *store, const struct trace_id *ids, size_t *count,
                      size_t max_spans, struct fetched *out, struct error *err)
{
	for (;; *count /= 2) {
		struct store_caps caps = { TRACE_MAX_SPANS,
			                   *count > 1 ? max_spans + TRACE_MAX_SPANS : 0 };
		struct span_batch batch = { 0 };
		int rc = store_get_traces(store, ids, *count, caps, &batch, &out->cut, err);
		bool is_done = rc || !out->cut.is_full || *count == 1;
		if (is_done) {
			trace_set_add(&out->set, &batch);
			return rc;
		}
		span_batch_free(&batch);
		out->cut.is_full = false;
		out->cut.traces.count = 0;
	}
}

ptrdiff_t fetch_portion(struct store *store, const struct request_row *rows, size_t count,
                        size_t max_spans, struct fetched *out, struct error *err)
{
	VEC(struct trace_id) ids = { 0 };
	for (size_t spans = 0; ids.count < count && spans < max_spans;) {
		spans += rows[ids.count].span_count;
		vec_push(&ids, rows[ids.count].trace);
	}
	size_t taken = ids.count;
	int rc = read_whole(store, ids.items, &taken, max_spans, out, err);
	vec_free(&ids);
	if (rc)
		return rc;
	trace_set_assemble(&out->set, &out->repairs);
	return (ptrdiff_t)taken;
}

bool fetched_is_cut(const struct fetched *fetched, struct trace_id id)
{
	vec_for_each(cut, &fetched->cut.traces) {
		if (trace_id_equals(*cut, id))
			return true;
	}
	return false;
}

void fetched_free(struct fetched *fetched)
{
	trace_set_free(&fetched->set);
	vec_free(&fetched->cut.traces);
	warnings_free(&fetched->repairs);
}
