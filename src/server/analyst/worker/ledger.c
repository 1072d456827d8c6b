#include "server/analyst/worker/ledger.h"

#include "server/analyst/bounds.h"
#include "server/analyst/fetch.h"

#define PORTION_SPANS 20000
#define CUT_IDS_MAX 10000
/* Old recordings would all be in doubt, so only this many are looked up in a round. */
#define DOUBTED_WHOLES_MAX 256
#define DOUBTED_PARTS_MAX 4096

static bool has_root(const struct trace *trace)
{
	return !(trace->spans[0].flags & SPAN_ORPHAN);
}

/* After a restart, or millions of traces later, only its age or a missing root gives it away. */
static bool may_be_forgotten(struct ledger *ledger, const struct trace *trace)
{
	int64_t forgotten_ns = ledger->recall.newest_forgotten_ns;
	if (!forgotten_ns)
		return false;
	if (!has_root(trace))
		return ledger->doubted_parts++ < DOUBTED_PARTS_MAX;
	return trace->spans[0].start_ns <= forgotten_ns &&
	       ledger->doubted_wholes++ < DOUBTED_WHOLES_MAX;
}

static bool is_known_as_cut(const struct ledger *ledger, struct trace_id id)
{
	return map_get(&ledger->cut, id.high, id.low) != MAP_MISSING;
}

static void add_row(struct ledger *ledger, struct request_row row)
{
	vec_push(&ledger->rows, row);
	if (!request_row_is_cut(&row) || is_known_as_cut(ledger, row.trace))
		return;
	if (ledger->cut.count >= CUT_IDS_MAX)
		map_clear(&ledger->cut);
	map_set(&ledger->cut, row.trace.high, row.trace.low, 0);
	ledger->cut_count++;
}

static void enter_late(struct ledger *ledger, const struct trace *trace)
{
	struct request_row row = { .trace = trace->spans[0].trace,
		                   .span_count = trace->span_count };
	if (has_root(trace))
		row = row_make(&ledger->maker, trace);
	/* More spans of a trace that never ends change nothing, unless they bring its root. */
	if (row.group || !is_known_as_cut(ledger, row.trace))
		vec_push(&ledger->late, row);
}

void ledger_enter(void *context, const struct trace *traces, size_t count)
{
	struct ledger *ledger = context;
	for (const struct trace *trace = traces; trace < traces + count; trace++) {
		int64_t start_ns = MIN(trace->spans[0].start_ns, ledger->now_ns);
		if (recall_note(&ledger->recall, trace->spans[0].trace, start_ns) ||
		    may_be_forgotten(ledger, trace))
			enter_late(ledger, trace);
		else
			add_row(ledger, row_make(&ledger->maker, trace));
	}
}

/* The root may be among the spans that were not read; the late part's own row is then better. */
static struct request_row row_of_cut(struct ledger *ledger, const struct trace *trace)
{
	struct request_row row = { 0 };
	vec_for_each(late, &ledger->late) {
		if (trace_id_equals(late->trace, trace->spans[0].trace))
			row = *late;
	}
	if (!row.group)
		row = row_make(&ledger->maker, trace);
	row.span_count = TRACE_MAX_SPANS;
	return row;
}

static int recompute_some(struct ledger *ledger, struct error *err)
{
	struct fetched fetched = { 0 };
	ptrdiff_t taken = fetch_portion(ledger->store, ledger->late.items, ledger->late.count,
	                                PORTION_SPANS, &fetched, err);
	vec_for_each(trace, &fetched.set.traces) {
		bool is_cut = fetched_is_cut(&fetched, trace->spans[0].trace);
		add_row(ledger,
		        is_cut ? row_of_cut(ledger, trace) : row_make(&ledger->maker, trace));
	}
	fetched_free(&fetched);
	if (taken < 0)
		return (int)taken;
	vec_remove_first(&ledger->late, taken);
	ledger->recomputed_count += taken;
	return 0;
}

int ledger_settle(struct ledger *ledger, struct error *err)
{
	int rc = 0;
	while (!rc && ledger->late.count)
		rc = recompute_some(ledger, err);
	if (!rc)
		rc = store_put_requests(ledger->store, ledger->rows.items, ledger->rows.count, err);
	if (rc)
		return rc;
	ledger->written_count += ledger->rows.count;
	ledger->rows.count = 0;
	ledger->doubted_wholes = ledger->doubted_parts = 0;
	return 0;
}

void ledger_free(struct ledger *ledger)
{
	row_maker_free(&ledger->maker);
	recall_free(&ledger->recall);
	vec_free(&ledger->rows);
	vec_free(&ledger->late);
	map_free(&ledger->cut);
}
