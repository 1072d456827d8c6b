#include "trace/skew.h"

#include "base/map.h"
#include "trace/calls.h"

/* This share of a pair's calls may disagree with its offset: timeouts, a clock that was stepped. */
#define STRAY_FRACTION 0.02
#define UNDECLARED_CALLS_MIN 10

/* Any offset from `least_ns` to `most_ns` puts the callee within the caller. */
struct call {
	int64_t least_ns, most_ns;
	int64_t callee_ns;
};

struct clock_pair {
	const struct symbol *caller, *callee;
	VEC(struct call) declared, undeclared;
	int64_t offset_ns;
};

struct clock_pairs {
	VEC(struct clock_pair) all;
	struct map by_clocks;
};

static const struct symbol *clock_of(const struct span *span)
{
	return span->resource->host ? span->resource->host : span->resource->service;
}

/* A caller that failed may have given up before its callee ended. */
static bool is_evidence(const struct span *parent, const struct span *span)
{
	unsigned doubtful = SPAN_UNTIMED | SPAN_UNFINISHED | SPAN_SYNTHETIC;
	return clock_of(parent) != clock_of(span) && !(span->flags & SPAN_ASYNC) &&
	       !((parent->flags | span->flags) & doubtful) && parent->status != SPAN_STATUS_ERROR;
}

static struct call call_between(const struct span *parent, const struct span *span)
{
	return (struct call){
		.least_ns = parent->start_ns - span->start_ns,
		.most_ns = parent->end_ns - span->end_ns,
		.callee_ns = span_duration_ns(span),
	};
}

static void add_call(struct clock_pairs *pairs, const struct span *parent, const struct span *span)
{
	struct clock_pair fresh = { .caller = clock_of(parent), .callee = clock_of(span) };
	uint32_t index = map_get_or_add(&pairs->by_clocks, fresh.caller->hash, fresh.callee->hash,
	                                pairs->all.count);
	if (index >= pairs->all.count)
		vec_push(&pairs->all, fresh);

	struct clock_pair *pair = &pairs->all.items[index];
	if (call_is_declared(parent, span))
		vec_push(&pair->declared, call_between(parent, span));
	else
		vec_push(&pair->undeclared, call_between(parent, span));
}

static int compare_times(const void *left, const void *right)
{
	return COMPARE(*(const int64_t *)left, *(const int64_t *)right);
}

/* Sorts `times`. */
static int64_t quantile(int64_t *times, size_t count, double fraction)
{
	array_sort(times, count, sizeof(*times), compare_times);
	return times[MIN((size_t)(fraction * (double)count), count - 1)];
}

static int64_t midpoint(int64_t a, int64_t b)
{
	return a / 2 + b / 2;
}

/* Without span kinds, a child that seems late may just be work that nobody waits for. It is waited
 * for if it is shorter than its caller, and the caller takes longer whenever it does. */
static bool behave_as_calls(const struct call *calls, size_t count)
{
	size_t shorter = 0;
	size_t in_step = 0;
	for (size_t i = 0; i < count; i++) {
		const struct call *other = &calls[(i + 1) % count];
		int64_t caller_ns = calls[i].callee_ns + (calls[i].most_ns - calls[i].least_ns);
		int64_t other_caller_ns = other->callee_ns + (other->most_ns - other->least_ns);
		int order = COMPARE(calls[i].callee_ns, other->callee_ns);
		shorter += calls[i].least_ns <= calls[i].most_ns;
		in_step += order && order == COMPARE(caller_ns, other_caller_ns);
	}
	return count >= UNDECLARED_CALLS_MIN && 10 * shorter >= 9 * count &&
	       3 * in_step >= 2 * count;
}

static int64_t estimate_offset(const struct call *calls, size_t count, bool declared)
{
	int64_t *times = NEW(int64_t, count);
	for (size_t i = 0; i < count; i++)
		times[i] = calls[i].least_ns;
	int64_t least_ns = quantile(times, count, 1 - STRAY_FRACTION);

	/* A callee that is longer than its caller fits nowhere, and bounds only the start. */
	size_t fitting = 0;
	for (size_t i = 0; i < count; i++) {
		if (calls[i].least_ns <= calls[i].most_ns)
			times[fitting++] = calls[i].most_ns;
	}
	int64_t most_ns = fitting ? quantile(times, fitting, STRAY_FRACTION) : MAX(least_ns, 0);
	free(times);

	if (least_ns <= 0 && most_ns >= 0)
		return 0;
	if (least_ns <= 0 && !declared && !behave_as_calls(calls, count))
		return 0;
	return midpoint(least_ns, most_ns);
}

static void estimate_pair(struct clock_pair *pair, struct skew *skew)
{
	bool declared = pair->declared.count > 0;
	const struct call *calls = declared ? pair->declared.items : pair->undeclared.items;
	size_t count = declared ? pair->declared.count : pair->undeclared.count;
	pair->offset_ns = estimate_offset(calls, count, declared);

	struct clock_offset offset = { pair->caller, pair->callee, pair->offset_ns,
		                       .call_count = count };
	if (offset.offset_ns)
		vec_push(&skew->offsets, offset);
	vec_free(&pair->declared);
	vec_free(&pair->undeclared);
}

static int64_t offset_between(const struct clock_pairs *pairs, const struct symbol *caller,
                              const struct symbol *callee)
{
	if (caller == callee || !pairs->all.count)
		return 0;
	uint32_t forward = map_get(&pairs->by_clocks, caller->hash, callee->hash);
	if (forward != MAP_MISSING)
		return pairs->all.items[forward].offset_ns;
	uint32_t backward = map_get(&pairs->by_clocks, callee->hash, caller->hash);
	return backward == MAP_MISSING ? 0 : -pairs->all.items[backward].offset_ns;
}

static void shift_span(struct span *span, int64_t shift_ns)
{
	shift_ns = MAX(-span->start_ns, MIN(shift_ns, TIME_MAX_NS - span->end_ns));
	span->start_ns += shift_ns;
	span->end_ns += shift_ns;
	span->shift_ns += shift_ns;
}

/* Clocks drift, so a call can still stick out after its pair's offset. */
static int64_t residual_shift(const struct span *parent, const struct span *span)
{
	struct call call = call_between(parent, span);
	if (call.least_ns > call.most_ns)
		return MAX(call.least_ns, 0);
	bool is_early = call.least_ns > 0;
	bool is_late = call.most_ns < 0 && call_is_declared(parent, span);
	return is_early || is_late ? midpoint(call.least_ns, call.most_ns) : 0;
}

/* An untimed span held a shift only to hand it on to its children. */
static void clear_untimed_shifts(struct trace *trace)
{
	for (uint32_t i = 0; i < trace->span_count; i++) {
		if (trace->spans[i].flags & SPAN_UNTIMED)
			trace->spans[i].shift_ns = 0;
	}
}

static void correct_trace(struct trace *trace, const struct clock_pairs *pairs, struct skew *skew)
{
	for (uint32_t i = 0; i < trace->span_count; i++) {
		struct span *span = &trace->spans[i];
		if (span->parent == SPAN_NONE)
			continue;
		const struct span *parent = &trace->spans[span->parent];
		if (parent->flags & SPAN_SYNTHETIC)
			continue;

		int64_t shift_ns =
			parent->shift_ns + offset_between(pairs, clock_of(parent), clock_of(span));
		if (span->flags & SPAN_UNTIMED) {
			span->shift_ns = MAX(-TIME_MAX_NS, MIN(shift_ns, TIME_MAX_NS));
			continue;
		}
		shift_span(span, shift_ns);
		if (is_evidence(parent, span))
			shift_span(span, residual_shift(parent, span));
		skew->shifted_spans += span->shift_ns != 0;
		skew->largest_shift_ns = MAX(skew->largest_shift_ns, llabs(span->shift_ns));
	}
	clear_untimed_shifts(trace);
}

void skew_correct(struct trace *traces, size_t count, struct skew *out)
{
	struct clock_pairs pairs = { 0 };
	for (const struct trace *trace = traces; trace && trace < traces + count; trace++) {
		for (uint32_t i = 0; i < trace->span_count; i++) {
			const struct span *span = &trace->spans[i];
			if (span->parent != SPAN_NONE &&
			    is_evidence(&trace->spans[span->parent], span))
				add_call(&pairs, &trace->spans[span->parent], span);
		}
	}
	vec_for_each(pair, &pairs.all)
		estimate_pair(pair, out);
	for (size_t i = 0; pairs.all.count && i < count; i++)
		correct_trace(&traces[i], &pairs, out);

	vec_free(&pairs.all);
	map_free(&pairs.by_clocks);
}

void skew_add(struct skew *skew, const struct skew *other)
{
	skew->shifted_spans += other->shifted_spans;
	skew->largest_shift_ns = MAX(skew->largest_shift_ns, other->largest_shift_ns);
	vec_for_each(offset, &other->offsets)
		vec_push(&skew->offsets, *offset);
}

void skew_free(struct skew *skew)
{
	vec_free(&skew->offsets);
}
