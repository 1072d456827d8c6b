#include "analysis/compare/census.h"

/* Clocks are coarse, so calls overlap only if they share this part of the shorter one. */
#define OVERLAP_PART_MIN 0.1

/* Scratch, per span of the request. */
struct span_tally {
	double path_ns; /* with all that it calls */
	double hidden_ns;
	bool is_on_path, overlaps;
};

struct taker {
	const struct study *study;
	struct census census;
	struct map kind_index;
	VEC(struct span_tally) spans;
	uint32_t index; /* of the request */
	const struct request *request;
};

static void time_spans(struct taker *taker)
{
	const struct request *request = taker->request;
	uint32_t count = request->trace->spans[0].descendants + 1;
	struct span_tally *tallies = vec_reserve(&taker->spans, count);
	memset(tallies, 0, count * sizeof(*tallies));
	request_for_each_critical_piece(piece, request) {
		tallies[piece->segment.span].path_ns += piece->time_ns;
		tallies[piece->segment.span].is_on_path = true;
	}
	for (uint32_t i = count - 1; i > 0; i--)
		tallies[request->trace->spans[i].parent].path_ns += tallies[i].path_ns;
}

/* Children come in order of start. */
static void find_overlaps(struct taker *taker, uint32_t parent)
{
	const struct trace *trace = taker->request->trace;
	uint32_t latest = SPAN_NONE; /* of those so far, the one that ends last */
	span_for_each_child(child, trace, parent) {
		const struct span *span = &trace->spans[child];
		if (span->flags & (SPAN_ASYNC | SPAN_UNTIMED | SPAN_KERNEL))
			continue;
		if (latest == SPAN_NONE) {
			latest = child;
			continue;
		}
		const struct span *other = &trace->spans[latest];
		double shared_ns = (double)(MIN(span->end_ns, other->end_ns) - span->start_ns);
		if (shared_ns > 0 &&
		    shared_ns >= OVERLAP_PART_MIN * (double)MIN(span_duration_ns(span),
		                                                span_duration_ns(other))) {
			taker->spans.items[child].hidden_ns = shared_ns;
			taker->spans.items[child].overlaps = true;
			taker->spans.items[latest].overlaps = true;
		}
		if (span->end_ns > other->end_ns)
			latest = child;
	}
}

static struct call_kind *find_kind(struct taker *taker, uint32_t caller, uint32_t span)
{
	const struct edge_table *table = taker->study->table;
	uint32_t answer = trace_callee(taker->request->trace, span);
	struct call_kind kind = {
		.caller = caller,
		.operation = request_operation(table, taker->request, span),
		.callee = answer == SPAN_NONE ? INDEX_NONE
		                              : request_operation(table, taker->request, answer),
	};
	uint32_t index = map_get_or_add(&taker->kind_index, (uint64_t)caller << 32 | kind.operation,
	                                kind.callee, taker->census.kinds.count);
	if (index >= taker->census.kinds.count)
		vec_push(&taker->census.kinds, kind);
	return &taker->census.kinds.items[index];
}

static void count_call(struct taker *taker, uint32_t caller, uint32_t span)
{
	struct call_kind *kind = find_kind(taker, caller, span);
	uint32_t run = taker->census.runs[caller].count - 1;
	if (!kind->tallies.count || vec_last(&kind->tallies)->run != run)
		vec_push(&kind->tallies, (struct call_tally){ .run = run });
	kind->contexts[taker->study->labels[taker->index].side] = taker->request->contexts[span];

	const struct span_tally *tally = &taker->spans.items[span];
	bool is_awaited = taker->spans.items[taker->request->trace->spans[span].parent].is_on_path;
	struct call_tally *calls = vec_last(&kind->tallies);
	calls->calls++;
	calls->overlapping += tally->overlaps;
	calls->path_ns += tally->path_ns;
	calls->hidden_ns += is_awaited ? tally->hidden_ns : 0;
}

static bool is_left_out(const struct taker *taker, uint32_t span)
{
	return (taker->request->trace->spans[span].flags & SPAN_KERNEL) ||
	       taker->study->table->contexts.items[taker->request->contexts[span]].ignored;
}

static void count_run(struct taker *taker, uint32_t span)
{
	const struct trace *trace = taker->request->trace;
	uint32_t operation = request_operation(taker->study->table, taker->request, span);
	run_list *runs = &taker->census.runs[operation];
	if (!runs->count || vec_last(runs)->request != taker->index)
		vec_push(runs, (struct run_tally){ .request = taker->index });
	struct run_tally *run = vec_last(runs);
	run->runs++;
	run->path_runs += taker->spans.items[span].is_on_path;
	run->all_ns += (double)span_duration_ns(&trace->spans[span]);
	run->path_ns += taker->spans.items[span].path_ns;

	find_overlaps(taker, span);
	span_for_each_child(child, trace, span) {
		if (!is_left_out(taker, child) &&
		    !(trace->spans[child].flags & (SPAN_REMOTE | SPAN_INSTANT)))
			count_call(taker, operation, child);
	}
}

struct census census_take(const struct study *study)
{
	const struct edge_table *table = study->table;
	struct taker taker = { .study = study };
	taker.census.operation_count = table->operations.count;
	taker.census.runs = NEW(run_list, table->operations.count);
	for (taker.index = 0; taker.index < table->requests.count; taker.index++) {
		if (study->labels[taker.index].side == SIDE_NEITHER)
			continue;
		taker.request = &table->requests.items[taker.index];
		time_spans(&taker);
		const struct span *spans = taker.request->trace->spans;
		for (uint32_t i = 0; i <= spans[0].descendants; i++) {
			if (is_left_out(&taker, i))
				i += spans[i].descendants;
			else
				count_run(&taker, i);
		}
	}
	map_free(&taker.kind_index);
	vec_free(&taker.spans);
	return taker.census;
}

void census_free(struct census *census)
{
	for (size_t i = 0; i < census->operation_count; i++)
		vec_free(&census->runs[i]);
	free(census->runs);
	vec_for_each(kind, &census->kinds)
		vec_free(&kind->tallies);
	vec_free(&census->kinds);
}
