#include "trace/events/clocks/clocks.h"

#include <math.h>

#include "base/text.h"
#include "base/units.h"
#include "trace/events/clocks/offsets.h"
#include "trace/events/clocks/visitors.h"
#include "trace/events/quantiles.h"

#define VISITORS_MAX 32 /* in a request */
/* Visitors are moved only if this share of them do not fit: a few are corrupt times. */
#define MISFITS_MIN_SHARE 0.2

struct clocks {
	const struct event_log *log;
	size_t count;
	uint32_t machines[CLOCKS_MAX];
	struct correction corrections[CLOCKS_MAX];
	bool *is_known;    /* for each machine: it has a correction */
	uint8_t *clock_of; /* for those */
	int64_t middle_ns, resolution_ns;
	struct skew_verdict verdict;
	bool moves_visitors;
	round_trip_list trips;
};

/* Whole microseconds keep the rows short, and invent no precision. */
static void shift_run(const struct clocks *clocks, const struct run *run, double shift_ns,
                      double rate, struct clock_tally *tally)
{
	if (!shift_ns && !rate)
		return;
	double unit_ns = (double)MIN(clocks->resolution_ns, NS_PER_US);
	for (struct row *row = run->rows; row <= run_last(run); row++) {
		if (row->time_ns == EVENT_TIME_UNKNOWN)
			continue;
		double exact_ns = shift_ns + rate * (double)(row->time_ns - clocks->middle_ns);
		row->time_ns = time_shifted(row->time_ns, rint(exact_ns / unit_ns) * unit_ns);
	}
	tally->shifted_segments += run->count - 1;
	tally->largest_shift_ns = MAX(tally->largest_shift_ns, time_shifted(0, fabs(shift_ns)));
}

static void correct_known(const struct clocks *clocks, struct request_rows *request,
                          struct clock_tally *tally)
{
	vec_for_each(run, &request->runs) {
		uint32_t machine = run->rows->machine;
		const struct correction *correction =
			&clocks->corrections[clocks->clock_of[machine]];
		if (clocks->is_known[machine])
			shift_run(clocks, run, correction->shift_ns, correction->rate, tally);
	}
}

static size_t find_visits(const struct clocks *clocks, const struct request_rows *request,
                          struct visit visits[VISITORS_MAX])
{
	size_t count = 0;
	vec_for_each(run, &request->runs) {
		uint32_t machine = run->rows->machine;
		bool is_new = !clocks->is_known[machine] && count < VISITORS_MAX;
		for (size_t i = 0; is_new && i < count; i++)
			is_new = visits[i].machine != machine;
		if (is_new)
			visits[count++] = (struct visit){ request, clocks->is_known, machine };
	}
	return count;
}

static void correct_visitors(const struct clocks *clocks, struct request_rows *request,
                             struct clock_tally *tally)
{
	struct visit visits[VISITORS_MAX];
	size_t count = find_visits(clocks, request, visits);
	for (const struct visit *visit = visits; visit < visits + count; visit++) {
		double shift_ns = 0;
		tally->unplaced_visits += !visit_place(visit, &clocks->trips, &shift_ns);
		vec_for_each(run, &request->runs) {
			if (clocks->moves_visitors && run->rows->machine == visit->machine)
				shift_run(clocks, run, shift_ns, 0, tally);
		}
	}
}

void clocks_correct(const struct clocks *clocks, struct request_rows *request,
                    struct clock_tally *tally)
{
	correct_known(clocks, request, tally);
	correct_visitors(clocks, request, tally);
}

static void estimate_offsets(struct clocks *clocks, const struct log_sample *sample)
{
	struct timetable table;
	message_list messages = { 0 };
	route_list routes = { 0 };
	timetable_build(&table, clocks->log, sample);
	if (table.clocks.count > 1)
		messages_find(&table, &messages);
	routes_gather(&table, &messages, &routes);
	clocks->verdict = offsets_solve(&routes, table.clocks.count, clocks->corrections);

	clocks->count = table.clocks.count;
	clocks->middle_ns = table.middle_ns;
	clocks->resolution_ns = table.resolution_ns;
	for (size_t i = 0; i < clocks->count; i++) {
		uint32_t machine = clocks->machines[i] = table.clocks.items[i];
		clocks->clock_of[machine] = i;
		clocks->is_known[machine] = !i || clocks->corrections[i].message_count;
	}
	routes_free(&routes);
	vec_free(&messages);
	timetable_free(&table);
}

static void learn_round_trips(struct clocks *clocks, const struct log_sample *sample)
{
	visit_list visits = { 0 };
	vec_for_each(request, &sample->requests) {
		vec_reserve(&visits, visits.count + VISITORS_MAX);
		visits.count += find_visits(clocks, request, visits.items + visits.count);
	}
	round_trips_learn(&visits, &clocks->trips);

	double balance = 0;
	vec_for_each(visit, &visits) {
		double shift_ns = 0;
		if (visit_place(visit, &clocks->trips, &shift_ns))
			balance += (shift_ns != 0) - MISFITS_MIN_SHARE;
	}
	clocks->moves_visitors = balance > 0;
	vec_free(&visits);
}

struct clocks *clocks_estimate(const struct event_log *log, struct log_sample *sample)
{
	struct clocks *clocks = NEW(struct clocks, 1);
	clocks->log = log;
	clocks->is_known = NEW(bool, log->machines.count);
	clocks->clock_of = NEW(uint8_t, log->machines.count);
	estimate_offsets(clocks, sample);

	struct clock_tally unused = { 0 };
	vec_for_each(request, &sample->requests)
		correct_known(clocks, request, &unused);
	learn_round_trips(clocks, sample);
	vec_for_each(request, &sample->requests)
		correct_visitors(clocks, request, &unused);
	return clocks;
}

void clocks_free(struct clocks *clocks)
{
	if (!clocks)
		return;
	free(clocks->is_known);
	free(clocks->clock_of);
	vec_free(&clocks->trips);
	free(clocks);
}

void clock_tally_add(struct clock_tally *sum, const struct clock_tally *tally)
{
	sum->shifted_segments += tally->shifted_segments;
	sum->largest_shift_ns = MAX(sum->largest_shift_ns, tally->largest_shift_ns);
	sum->unplaced_visits += tally->unplaced_visits;
}

static struct clock_offset describe(const struct clocks *clocks, size_t clock)
{
	const struct correction *correction = &clocks->corrections[clock];
	const struct symbol **names = clocks->log->machines.items;
	return (struct clock_offset){
		.caller = names[clocks->machines[correction->reference]],
		.callee = names[clocks->machines[clock]],
		.offset_ns = llround(correction->shift_ns),
		.call_count = correction->message_count,
		.error_ns = llround(correction->error_ns) + clocks->resolution_ns,
		.drift_ppm = correction->rate * 1e6,
	};
}

int64_t clocks_report(const struct clocks *clocks, const struct clock_tally *tally,
                      struct skew *skew, struct warnings *warnings)
{
	double errors[CLOCKS_MAX];
	size_t count = 0;
	for (size_t i = 0; i < clocks->count; i++) {
		if (!clocks->corrections[i].shift_ns && !clocks->corrections[i].rate)
			continue;
		vec_push(&skew->offsets, describe(clocks, i));
		errors[count++] = (double)vec_last(&skew->offsets)->error_ns;
	}
	skew->shifted_spans += tally->shifted_segments;
	skew->largest_shift_ns = MAX(skew->largest_shift_ns, tally->largest_shift_ns);
	if (clocks->verdict.is_skewed && tally->unplaced_visits)
		warnings_add(
			warnings,
			"clocks disagree, and in %s case%s a machine's part of a request could not "
			"be corrected: the machine is seen too seldom, or no message ties it to "
			"another",
			count_text(tally->unplaced_visits).text, plural(tally->unplaced_visits));
	return llround(count ? median_of(errors, count) : clocks->verdict.earliness_ns);
}
