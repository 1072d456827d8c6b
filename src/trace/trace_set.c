#include "trace/trace_set.h"

#include "trace/calls.h"
#include "trace/forest.h"
#include "trace/sampling.h"

/* The records of all batches, sorted by trace. */
struct sorted_records {
	struct span **records;
	VEC(size_t) ends;   /* per trace, where its records end */
	struct map numbers; /* from trace id to its place in `ends` */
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

static void build_traces(struct trace_set *set, const struct sorted_records *sorted,
                         struct repairs *repairs)
{
	struct records records = { 0 };
	struct forest forest = { 0 };
	size_t next = 0;
	vec_for_each(end, &sorted->ends) {
		records.spans.count = 0;
		for (; next < *end; next++)
			vec_push(&records.spans, sorted->records[next]);
		records_merge(&records, &set->arena, repairs);
		vec_for_each(span, &records.spans)
			mend_times(*span, repairs);

		struct trace trace = forest_build(&forest, &records, &set->arena, repairs);
		calls_classify(&trace);
		trace.weight = sampling_weight(&trace);
		vec_push(&set->traces, trace);
	}
	records_free(&records);
	forest_free(&forest);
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
