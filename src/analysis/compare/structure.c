#include "analysis/compare/structure.h"

#include <math.h>

#include "analysis/compare/census.h"

#define RATE_RATIO_MIN 1.1
/* For calls to count as serialised, this part of those that overlapped must no longer. */
#define OVERLAP_LOSS_MIN 0.5

/* Means over one side's requests that run the caller. */
struct rates {
	double runs, calls, overlapping, share, path_ns, hidden_ns;
};

struct inquiry {
	const struct study *study;
	const struct census *census;
	struct structure structure;
};

/* A tally for each of the caller's runs. The caller frees them. */
static struct call_tally *fill_gaps(const struct call_kind *kind, size_t run_count)
{
	struct call_tally *tallies = NEW(struct call_tally, run_count);
	vec_for_each(tally, &kind->tallies)
		tallies[tally->run] = *tally;
	return tallies;
}

/* At the later side's mix. The series has a visit for each tally. */
static void measure_rates(const struct series *series, const visit_list *visits,
                          const run_list *runs, const struct call_tally *tallies,
                          struct rates out[SIDE_COUNT])
{
	for (size_t i = 0; i < series->visits.count; i++) {
		size_t run = series->visits.items[i] - visits->items;
		struct rates *rates = &out[series->observations.items[i].sample];
		double weight = series_weight(series, i, SIDE_AFTER);
		rates->runs += weight * runs->items[run].runs;
		rates->calls += weight * tallies[run].calls;
		rates->overlapping += weight * tallies[run].overlapping;
		rates->share += tallies[run].calls ? weight : 0;
		rates->path_ns += weight * tallies[run].path_ns;
		rates->hidden_ns += weight * tallies[run].hidden_ns;
	}
}

static double ratio(double a, double b)
{
	return b > 0 ? a / b : 0;
}

static struct structure_change describe(const struct edge_table *table,
                                        const struct call_kind *kind,
                                        const struct rates rates[SIDE_COUNT])
{
	const struct rates *before = &rates[SIDE_BEFORE];
	const struct rates *after = &rates[SIDE_AFTER];
	return (struct structure_change){
		.caller = edge_table_frame(table, kind->caller),
		.call = { edge_table_frame(table, kind->operation),
		          edge_table_frame(table, kind->callee) },
		.calls = { ratio(before->calls, before->runs), ratio(after->calls, after->runs) },
		.share = { fmin(before->share, 1), fmin(after->share, 1) },
		.overlap = { ratio(before->overlapping, before->calls),
		             ratio(after->overlapping, after->calls) },
	};
}

/* Counts have too many ties for any test but the exact one. */
static double p_value_of(const struct inquiry *inquiry, const struct series *series,
                         enum side larger)
{
	struct side_evidence evidence[SIDE_COUNT];
	series_test(series, evidence);
	return evidence[larger].tail * 2 * (double)inquiry->census->kinds.count;
}

/* The further calls, each at the lesser of the two sides' times: the rest is a slowdown. */
static double cost_of_calls_ns(const struct rates *more, const struct rates *fewer)
{
	double call_ns = more->path_ns / more->calls;
	if (fewer->calls > 0)
		call_ns = fmin(call_ns, fewer->path_ns / fewer->calls);
	double calls = more->calls - fewer->calls / fewer->runs * more->runs;
	return fmax(0, fmin(calls * call_ns, more->path_ns - fewer->path_ns));
}

static void judge_count(const struct inquiry *inquiry, const struct series *series,
                        const struct rates rates[SIDE_COUNT], struct structure_change *change)
{
	struct figures calls = change->calls;
	enum side more = calls.after > calls.before ? SIDE_AFTER : SIDE_BEFORE;
	if (fmax(calls.before, calls.after) <= RATE_RATIO_MIN * fmin(calls.before, calls.after))
		return;
	change->p_value = p_value_of(inquiry, series, more);
	if (change->p_value > STUDY_ALPHA)
		return;
	double cost_ns = cost_of_calls_ns(&rates[more], &rates[side_other(more)]);
	change->time_ns = more == SIDE_AFTER ? cost_ns : -cost_ns;
	if (more == SIDE_AFTER)
		change->kind = calls.before > 0 ? STRUCTURE_REPEATED : STRUCTURE_NEW;
	else
		change->kind = calls.after > 0 ? STRUCTURE_FEWER : STRUCTURE_MISSING;
}

static void judge_overlap(const struct inquiry *inquiry, const struct call_kind *kind,
                          const struct rates rates[SIDE_COUNT], struct structure_change *change)
{
	struct figures overlap = change->overlap;
	enum side more = overlap.after > overlap.before ? SIDE_AFTER : SIDE_BEFORE;
	if (fabs(figures_change(overlap)) <= OVERLAP_LOSS_MIN * fmax(overlap.before, overlap.after))
		return;
	visit_list visits = { 0 };
	vec_for_each(tally, &kind->tallies) {
		uint32_t request = inquiry->census->runs[kind->caller].items[tally->run].request;
		vec_push(&visits, (struct visit){ request, .level = ratio(tally->overlapping,
		                                                          tally->calls) });
	}
	struct series series = series_make(inquiry->study, &visits, INDEX_NONE);
	change->p_value = p_value_of(inquiry, &series, more);
	series_free(&series);
	vec_free(&visits);
	if (change->p_value > STUDY_ALPHA)
		return;
	change->kind = more == SIDE_BEFORE ? STRUCTURE_SERIALISED : STRUCTURE_PARALLELISED;
	change->time_ns = rates[SIDE_BEFORE].hidden_ns - rates[SIDE_AFTER].hidden_ns;
}

static struct changed_call judge(const struct inquiry *inquiry, const struct call_kind *kind)
{
	const run_list *runs = &inquiry->census->runs[kind->caller];
	struct call_tally *tallies = fill_gaps(kind, runs->count);
	visit_list visits = { 0 };
	for (size_t i = 0; i < runs->count; i++)
		vec_push(&visits,
		         (struct visit){ runs->items[i].request,
		                         .level = ratio(tallies[i].calls, runs->items[i].runs) });
	struct series series = series_make(inquiry->study, &visits, INDEX_NONE);
	struct rates rates[SIDE_COUNT] = { 0 };
	measure_rates(&series, &visits, runs, tallies, rates);

	struct structure_change change = describe(inquiry->study->table, kind, rates);
	judge_count(inquiry, &series, rates, &change);
	if (!change.kind)
		judge_overlap(inquiry, kind, rates, &change);
	series_free(&series);
	vec_free(&visits);
	free(tallies);
	return (struct changed_call){
		.change = change,
		.usual_ns = rates[SIDE_BEFORE].path_ns,
		.context = kind->contexts[change.calls.after > 0 ? SIDE_AFTER : SIDE_BEFORE],
	};
}

const struct changed_caller *structure_caller(const struct structure *structure, uint32_t operation)
{
	vec_for_each(caller, &structure->callers) {
		if (caller->operation == operation)
			return caller;
	}
	return NULL;
}

static uint32_t find_caller(struct inquiry *inquiry, uint32_t operation)
{
	const struct changed_caller *known = structure_caller(&inquiry->structure, operation);
	if (known)
		return known - inquiry->structure.callers.items;
	struct changed_caller caller = { .operation = operation };
	vec_for_each(run, &inquiry->census->runs[operation])
		vec_push(&caller.visits,
		         visit_of_times(inquiry->study, run->request, run->path_runs, run->path_ns,
		                        run->runs, run->all_ns));
	struct series series = series_make(inquiry->study, &caller.visits, INDEX_NONE);
	caller.share = series.weights[SIDE_AFTER] / inquiry->study->weights[SIDE_AFTER];
	series_free(&series);
	slowdowns_find(inquiry->study, &caller.visits, FULL_BURDENS, caller.slowdowns);
	vec_push(&inquiry->structure.callers, caller);
	return inquiry->structure.callers.count - 1;
}

/* It takes two calls to overlap, and that is one change. The one that lost most names it. */
static bool join_overlaps(struct structure *structure, struct changed_call call)
{
	if (call.change.kind != STRUCTURE_SERIALISED && call.change.kind != STRUCTURE_PARALLELISED)
		return false;
	vec_for_each(known, &structure->calls) {
		if (known->caller != call.caller || known->change.kind != call.change.kind)
			continue;
		double time_ns = known->change.time_ns + call.change.time_ns;
		double usual_ns = known->usual_ns + call.usual_ns;
		if (fabs(call.change.time_ns) > fabs(known->change.time_ns))
			*known = call;
		known->change.time_ns = time_ns;
		known->usual_ns = usual_ns;
		return true;
	}
	return false;
}

static void add_change(struct inquiry *inquiry, const struct call_kind *kind,
                       struct changed_call call)
{
	call.caller = find_caller(inquiry, kind->caller);
	struct changed_caller *caller = &inquiry->structure.callers.items[call.caller];
	caller->net_ns += call.change.time_ns;
	caller->lacks_calls[SIDE_BEFORE] |= call.change.kind == STRUCTURE_NEW;
	caller->lacks_calls[SIDE_AFTER] |= call.change.kind == STRUCTURE_MISSING;
	if (!join_overlaps(&inquiry->structure, call))
		vec_push(&inquiry->structure.calls, call);
}

static int compare_calls(const void *left, const void *right)
{
	const struct changed_call *a = left;
	const struct changed_call *b = right;
	int order = COMPARE(fabs(b->change.time_ns), fabs(a->change.time_ns));
	return order ? order : COMPARE(a->context, b->context);
}

struct structure structure_compare(const struct study *study)
{
	struct census census = census_take(study);
	struct inquiry inquiry = { .study = study, .census = &census };
	vec_for_each(kind, &census.kinds) {
		struct changed_call call = judge(&inquiry, kind);
		if (call.change.kind)
			add_change(&inquiry, kind, call);
	}
	census_free(&census);
	vec_sort(&inquiry.structure.calls, compare_calls);
	return inquiry.structure;
}

void structure_free(struct structure *structure)
{
	vec_for_each(caller, &structure->callers)
		vec_free(&caller->visits);
	vec_free(&structure->callers);
	vec_free(&structure->calls);
}
