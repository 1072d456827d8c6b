#include "trace/trace_set.h"

#include "base/workers.h"
#include "trace/calls.h"
#include "trace/forest.h"
#include "trace/sampling.h"

/* Fewer are assembled sooner than a thread starts. */
#define WORKER_MIN_RECORDS 4096

/* The records of all batches, sorted by trace. */
struct sorted_records {
	struct span **records;
	VEC(size_t) ends;   /* per trace, where its records end */
	struct map numbers; /* from trace id to its place in `ends` */
};

/* The run of traces that one worker builds. */
struct share {
	const struct sorted_records *sorted;
	struct trace *traces; /* of the whole set */
	size_t first, end;
	struct arena arena;
	struct repairs repairs;
};

void span_batch_free(struct span_batch *batch)
{
	vec_free(&batch->spans);
	arena_free(&batch->arena);
}

void trace_set_add(struct trace_set *set, struct span_batch *batch)
{
	arena_adopt(&set->arena, &batch->arena);
	set->record_count += batch->spans.count;
	vec_push(&set->pending, *batch);
	*batch = (struct span_batch){ 0 };
}

/* A counting sort. Until the forest is built, a record's `parent` holds its trace's number. */
static void sort_records(struct trace_set *set, struct sorted_records *sorted)
{
	vec_for_each(batch, &set->pending) {
		vec_for_each(span, &batch->spans) {
			span->parent = map_get_or_add(&sorted->numbers, span->trace.high,
			                              span->trace.low, sorted->ends.count);
			if (span->parent >= sorted->ends.count)
				vec_push(&sorted->ends, 1);
			else
				sorted->ends.items[span->parent]++;
		}
	}
	if (!sorted->ends.count)
		return;

	size_t total = 0;
	vec_for_each(end, &sorted->ends) {
		size_t count = *end;
		*end = total;
		total += count;
	}
	sorted->records = NEW(struct span *, total);
	vec_for_each(batch, &set->pending) {
		vec_for_each(span, &batch->spans)
			sorted->records[sorted->ends.items[span->parent]++] = span;
	}
}

static void mend_times(struct span *span, struct repairs *repairs)
{
	if (span->end_ns < span->start_ns) {
		span->end_ns = span->start_ns;
		repairs_note(repairs, REPAIR_NEGATIVE_DURATION, span);
	}
	if (span->flags & SPAN_UNTIMED)
		repairs_note(repairs, REPAIR_UNTIMED, span);
	else if (span->flags & SPAN_UNFINISHED)
		repairs_note(repairs, REPAIR_UNFINISHED, span);
}

static void build_share(void *context, size_t worker)
{
	struct share *share = (struct share *)context + worker;
	const size_t *ends = share->sorted->ends.items;
	struct records records = { 0 };
	struct forest forest = { 0 };
	for (size_t number = share->first; number < share->end; number++) {
		records.spans.count = 0;
		for (size_t i = number ? ends[number - 1] : 0; i < ends[number]; i++)
			vec_push(&records.spans, share->sorted->records[i]);
		records_merge(&records, &share->arena, &share->repairs);
		vec_for_each(span, &records.spans)
			mend_times(*span, &share->repairs);

		struct trace *trace = &share->traces[number];
		*trace = forest_build(&forest, &records, &share->arena, &share->repairs);
		calls_classify(trace);
		trace->weight = sampling_weight(trace);
	}
	records_free(&records);
	forest_free(&forest);
}

/* Shares have about equally many records, and are joined in order, so their number never shows. */
static void build_traces(struct trace_set *set, const struct sorted_records *sorted,
                         struct repairs *repairs)
{
	vec_reserve(&set->traces, sorted->ends.count);
	set->traces.count = sorted->ends.count;

	size_t count = MIN(workers_count(), 1 + set->record_count / WORKER_MIN_RECORDS);
	struct share *shares = NEW(struct share, count);
	for (size_t i = 0, next = 0; i < count; i++) {
		shares[i] = (struct share){ .sorted = sorted,
			                    .traces = set->traces.items,
			                    .first = next };
		size_t last_record = set->record_count * (i + 1) / count;
		while (next < sorted->ends.count && sorted->ends.items[next] <= last_record)
			next++;
		shares[i].end = next;
	}
	workers_run(count, build_share, shares);
	for (size_t i = 0; i < count; i++) {
		arena_adopt(&set->arena, &shares[i].arena);
		repairs_add(repairs, &shares[i].repairs);
	}
	free(shares);
}

static void find_shortened_ids(const struct trace_set *set, const struct sorted_records *sorted,
                               struct repairs *repairs)
{
	vec_for_each(trace, &set->traces) {
		struct trace_id id = trace->spans[0].trace;
		uint32_t shortened = id.high ? map_get(&sorted->numbers, 0, id.low) : MAP_MISSING;
		if (shortened != MAP_MISSING)
			repairs_note(repairs, REPAIR_SHORTENED_TRACE_ID,
			             set->traces.items[shortened].spans);
	}
}

static void free_pending(struct trace_set *set)
{
	vec_for_each(batch, &set->pending)
		span_batch_free(batch);
	vec_free(&set->pending);
}

void trace_set_assemble(struct trace_set *set, struct warnings *warnings)
{
	struct sorted_records sorted = { 0 };
	struct repairs repairs = { 0 };
	sort_records(set, &sorted);
	build_traces(set, &sorted, &repairs);
	find_shortened_ids(set, &sorted, &repairs);
	vec_sort(&set->traces, trace_compare_starts);
	repairs_warn(&repairs, warnings);

	free(sorted.records);
	vec_free(&sorted.ends);
	map_free(&sorted.numbers);
	free_pending(set);
}

void trace_set_free(struct trace_set *set)
{
	free_pending(set);
	vec_free(&set->traces);
	arena_free(&set->arena);
	set->record_count = 0;
}
