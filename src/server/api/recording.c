#include "server/api/recording.h"

#include "base/text.h"
#include "server/analyst/bounds.h"
#include "server/analyst/window.h"
#include "trace/detachment.h"

struct reading {
	struct call *call;
	size_t max_spans;   /* for each period */
	struct map skipped; /* traces that are read already, or cut */
	struct trace_set *set;
};

static bool needs_rows(const struct request_filter *filter)
{
	return filter->group || filter->service || filter->operation || filter->min_duration_ns ||
	       filter->max_duration_ns || filter->outcome != OUTCOME_ANY;
}

static int read_by_rows(struct reading *reading, const struct request_filter *filter,
                        struct span_batch *out, struct store_cut *cut)
{
	struct call *call = reading->call;
	struct request_search search = { .filter = *filter, .limit = reading->max_spans };
	struct request_rows found = { 0 };
	int rc = store_find_requests(call->store, &search, &found, &call->err);
	VEC(struct trace_id) ids = { 0 };
	for (size_t spans = 0; ids.count < found.rows.count && spans < reading->max_spans;) {
		spans += found.rows.items[ids.count].span_count;
		vec_push(&ids, found.rows.items[ids.count].trace);
	}
	struct store_caps caps = { TRACE_MAX_SPANS, reading->max_spans + TRACE_MAX_SPANS };
	rc = rc ?: store_get_traces(call->store, ids.items, ids.count, caps, out, cut, &call->err);
	cut->is_full |= found.has_more || ids.count < found.rows.count;
	vec_free(&ids);
	vec_free(&found.rows);
	return rc;
}

static void warn_of_cut(struct reading *reading, const struct store_cut *cut)
{
	struct warnings *warnings = &reading->call->report.warnings;
	if (cut->is_full)
		warnings_add(warnings,
		             "cut: only the latest of these traces were read, about %s spans; "
		             "narrow them with since, until or group",
		             count_text(reading->max_spans).text);
	if (cut->traces.count)
		warnings_add(warnings, "cut: %s trace%s left out: too large to be read whole",
		             count_text(cut->traces.count).text, plural(cut->traces.count));
	if (cut->damaged_blocks)
		warnings_add(warnings, "cut: %s damaged block%s of the store left out",
		             count_text(cut->damaged_blocks).text, plural(cut->damaged_blocks));
	reading->call->is_cut |= cut->is_full || cut->traces.count || cut->damaged_blocks;
}

/* Part of a trace would mislead, and a trace may reach into two periods. */
static void keep_new_and_whole(struct reading *reading, struct span_batch *batch,
                               const struct store_cut *cut)
{
	vec_for_each(id, &cut->traces)
		map_set(&reading->skipped, id->high, id->low, 0);
	size_t kept = 0;
	vec_for_each(span, &batch->spans) {
		if (map_get(&reading->skipped, span->trace.high, span->trace.low) == MAP_MISSING)
			batch->spans.items[kept++] = *span;
	}
	batch->spans.count = kept;
	vec_for_each(span, &batch->spans)
		map_set(&reading->skipped, span->trace.high, span->trace.low, 0);
}

static int read_period(struct reading *reading, struct request_filter filter,
                       struct time_range period)
{
	struct call *call = reading->call;
	struct span_batch batch = { 0 };
	struct store_cut cut = { 0 };
	struct store_caps caps = { TRACE_MAX_SPANS, reading->max_spans };
	filter.range = period;
	int rc = needs_rows(&filter)
	                 ? read_by_rows(reading, &filter, &batch, &cut)
	                 : store_read_range(call->store, period, caps, &batch, &cut, &call->err);
	warn_of_cut(reading, &cut);
	keep_new_and_whole(reading, &batch, &cut);
	trace_set_add(reading->set, &batch);
	vec_free(&cut.traces);
	return rc;
}

void recording_prepare(struct recording *recording, struct call *call,
                       const struct selector *selector)
{
	struct trace_set *set = &recording->set;
	struct report *report = &call->report;
	trace_set_assemble(set, &report->warnings);
	report->trace_count += set->traces.count;
	report->span_count += set->record_count;
	struct skew skew = { 0 };
	if (!call->parameters.no_skew_correction)
		traces_correct(set->traces.items, set->traces.count, &skew);
	skew_add(&report->skew, &skew);
	skew_free(&skew);
	selection_make(&recording->selection, selector, set->traces.items, set->traces.count);
	selection_warn(&recording->selection, &report->warnings);
}

/* The two sides of a comparison in time each get half, so that the later cannot crowd the earlier
 * out. */
static int load(struct recording *recording, struct call *call, struct selector selector,
                struct time_range range)
{
	const struct parameters *parameters = &call->parameters;
	int64_t at_ns = parameters->at_ns;
	bool is_divided = at_ns && at_ns > range.since_ns && time_range_holds(range, at_ns);
	size_t sides = is_divided || call_has_baseline(call) ? 2 : 1;
	struct reading reading = {
		.call = call,
		.max_spans = MAX((parameters->max_spans ?: ANALYSIS_MAX_SPANS) / sides, 1),
		.set = &recording->set,
	};
	struct time_range first = { range.since_ns, is_divided ? at_ns : range.until_ns };
	int rc = read_period(&reading, parameters->rows, first);
	if (!rc && is_divided)
		rc = read_period(&reading, parameters->rows,
		                 (struct time_range){ at_ns, range.until_ns });
	map_free(&reading.skipped);

	selector.since_ns = range.since_ns;
	selector.until_ns = range.until_ns;
	if (!rc)
		recording_prepare(recording, call, &selector);
	return rc;
}

int call_default_to_window(struct call *call)
{
	struct time_range *range = &call->parameters.rows.range;
	if (range->since_ns || range->until_ns)
		return 0;
	struct window window;
	int rc = window_find(call->store, server_options(call->server)->window_ns, &window,
	                     &call->err);
	*range = window.range;
	return rc;
}

int recording_load(struct recording *recording, struct call *call)
{
	return load(recording, call, call->parameters.selector, call->parameters.rows.range);
}

int recording_load_baseline(struct recording *recording, struct call *call,
                            const struct selector *selector)
{
	return load(recording, call, *selector, call->parameters.baseline);
}

void recording_free(struct recording *recording)
{
	selection_free(&recording->selection);
	trace_set_free(&recording->set);
}
