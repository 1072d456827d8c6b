#include "server/analyst/reporter/shelf.h"

#include <malloc.h>

#include "server/analyst/fetch.h"

#define SHELF_MAX_BYTES ((size_t)192 * 1024 * 1024)
#define PORTION_SPANS 20000

static struct shelved_trace *find(const struct shelf *shelf, struct trace_id id)
{
	uint32_t index = map_get(&shelf->by_id, id.high, id.low);
	return index == MAP_MISSING ? NULL : &shelf->traces.items[index];
}

static void put(struct shelf *shelf, struct shelved_trace *place, struct trace *trace)
{
	place->trace = trace;
	shelf->bytes += trace ? malloc_usable_size(trace) : 0;
}

static void carry_over(struct shelf *shelf, struct shelf *earlier, const struct request_row *row,
                       double scale)
{
	uint32_t count = shelf->traces.count;
	/* A late span may have moved a trace to another group while those were being read. */
	if (map_get_or_add(&shelf->by_id, row->trace.high, row->trace.low, count) != count)
		return;
	vec_push(&shelf->traces, (struct shelved_trace){ .row = *row, .scale = scale });
	struct shelved_trace *known = find(earlier, row->trace);
	if (known && known->row.span_count == row->span_count &&
	    known->row.duration_ns == row->duration_ns && known->row.group == row->group) {
		put(shelf, vec_last(&shelf->traces), known->trace);
		vec_last(&shelf->traces)->is_cut = known->is_cut;
		known->trace = NULL;
	}
}

static void shelve(struct shelf *shelf, const struct fetched *fetched)
{
	vec_for_each(trace, &fetched->set.traces) {
		struct shelved_trace *place = find(shelf, trace->spans[0].trace);
		if (!place || place->trace)
			continue;
		place->is_cut = fetched_is_cut(fetched, place->row.trace);
		put(shelf, place, place->is_cut ? NULL : trace_clone(trace));
	}
}

/* In order of time, as neighbours in time are neighbours in the store. */
static int fetch_missing(struct shelf *shelf, struct store *store, struct error *err)
{
	VEC(struct request_row) missing = { 0 };
	vec_for_each(shelved, &shelf->traces) {
		if (!shelved->trace && !shelved->is_cut)
			vec_push(&missing, shelved->row);
	}
	request_rows_sort(missing.items, missing.count, ORDER_NEWEST);

	size_t done = 0;
	ptrdiff_t taken = 0;
	while (taken >= 0 && done < missing.count && shelf->bytes < SHELF_MAX_BYTES) {
		struct fetched fetched = { 0 };
		taken = fetch_portion(store, missing.items + done, missing.count - done,
		                      PORTION_SPANS, &fetched, err);
		shelve(shelf, &fetched);
		done += MAX(taken, 0);
		fetched_free(&fetched);
	}
	shelf->fetched_count += done;
	shelf->unread_count = missing.count - done;
	vec_free(&missing);
	return (int)MIN(taken, 0);
}

int shelf_restock(struct shelf *shelf, struct store *store, const struct choice *choice,
                  struct error *err)
{
	struct shelf earlier = *shelf;
	*shelf = (struct shelf){ .fetched_count = earlier.fetched_count };
	vec_for_each(group, &choice->groups) {
		vec_for_each(row, &group->rows)
			carry_over(shelf, &earlier, row, group->scale);
	}
	shelf_free(&earlier);
	return fetch_missing(shelf, store, err);
}

void shelf_free(struct shelf *shelf)
{
	vec_for_each(shelved, &shelf->traces)
		free(shelved->trace);
	vec_free(&shelf->traces);
	map_free(&shelf->by_id);
}
