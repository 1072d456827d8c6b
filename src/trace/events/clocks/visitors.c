#include "trace/events/clocks/visitors.h"

#include <math.h>

#include "trace/events/quantiles.h"

#define ROLES_MAX 16
#define VISITS_MIN 16
#define VISITS_MAX 128 /* of a role, to learn from */
#define EXAMPLES 3     /* of them, whose events are the candidates */
#define EXAMPLE_MAX_ROWS 512
#define OWN_MAX_ROWS 12
#define FITTING_MIN_SHARE 0.8
#define SPREAD_MAX_RATIO 0.9
#define SPARE_MAX_SPREADS 20

struct interval {
	int64_t start_ns, end_ns;
};

struct search {
	struct visit visits[VISITS_MAX];
	size_t count;
	struct round_trip best;
};

/* The first of its points by name, which no corrupt time can change. */
static uint32_t role_of(const struct visit *visit)
{
	uint32_t role = POINT_NONE;
	vec_for_each(row, &visit->request->rows) {
		if (row->machine == visit->machine)
			role = MIN(role, row->point);
	}
	return role;
}

static bool is_on_side(const struct visit *visit, const struct row *row, bool is_own)
{
	return row->time_ns != EVENT_TIME_UNKNOWN &&
	       (is_own ? row->machine == visit->machine : visit->is_known[row->machine]);
}

static bool find_interval(const struct visit *visit, const uint32_t points[2], bool is_own,
                          struct interval *out)
{
	*out = (struct interval){ INT64_MAX, INT64_MIN };
	vec_for_each(row, &visit->request->rows) {
		if (!is_on_side(visit, row, is_own))
			continue;
		if (points[0] == POINT_NONE || points[0] == row->point)
			out->start_ns = MIN(out->start_ns, row->time_ns);
		if (points[1] == POINT_NONE || points[1] == row->point)
			out->end_ns = MAX(out->end_ns, row->time_ns);
	}
	return out->start_ns != INT64_MAX && out->end_ns != INT64_MIN;
}

static double length_ns(struct interval interval)
{
	return (double)(interval.end_ns - interval.start_ns);
}

static double spare_ns(const struct round_trip *trip, struct interval own, struct interval others)
{
	return (length_ns(own) - length_ns(others)) * (trip->is_caller ? 1 : -1);
}

/* A true round trip fits, and its inner part explains some of how the outer one varies. */
static void try_trip(struct search *search, struct round_trip trip)
{
	double spares[VISITS_MAX];
	double outers[VISITS_MAX];
	size_t count = 0;
	size_t fitting = 0;
	for (size_t i = 0; i < search->count; i++) {
		struct interval own;
		struct interval others;
		if (!find_interval(&search->visits[i], trip.own, true, &own) ||
		    !find_interval(&search->visits[i], trip.others, false, &others))
			continue;
		outers[count] = length_ns(trip.is_caller ? own : others);
		spares[count] = spare_ns(&trip, own, others);
		fitting += spares[count++] >= 0;
	}
	if ((double)fitting < FITTING_MIN_SHARE * (double)search->count)
		return;
	trip.spare_ns = median_of(spares, count);
	trip.spread_ns = spread_of(spares, count);
	if (trip.spread_ns < SPREAD_MAX_RATIO * spread_of(outers, count) &&
	    trip.spread_ns < search->best.spread_ns)
		search->best = trip;
}

static void try_as_callee(struct search *search, const struct visit *example)
{
	struct round_trip trip = { .role = search->best.role, .own = { POINT_NONE, POINT_NONE } };
	vec_for_each(run, &example->request->runs) {
		for (const struct row *row = run->rows; row < run_last(run); row++) {
			trip.others[0] = row[0].point;
			trip.others[1] = row[1].point;
			if (is_on_side(example, row, false))
				try_trip(search, trip);
		}
	}
}

/* The answer is sent at the end of some run. */
static void try_answers(struct search *search, const struct visit *example, struct round_trip trip)
{
	trip.others[1] = POINT_NONE;
	try_trip(search, trip);
	vec_for_each(run, &example->request->runs) {
		trip.others[1] = run_last(run)->point;
		if (is_on_side(example, run_last(run), false))
			try_trip(search, trip);
	}
}

static void try_as_caller(struct search *search, const struct visit *example)
{
	const struct row *own[OWN_MAX_ROWS];
	const struct row *first = NULL;
	size_t count = 0;
	vec_for_each(row, &example->request->rows) {
		if (is_on_side(example, row, true) && count < OWN_MAX_ROWS)
			own[count++] = row;
		if (is_on_side(example, row, false) && (!first || row->time_ns < first->time_ns))
			first = row;
	}
	for (size_t start = 0; first && start < count; start++) {
		for (size_t end = 0; end < count; end++) {
			struct round_trip trip = { .role = search->best.role,
				                   .is_caller = true,
				                   .own = { own[start]->point, own[end]->point },
				                   .others = { first->point } };
			if (own[start]->time_ns < own[end]->time_ns)
				try_answers(search, example, trip);
		}
	}
}

static void learn_role(struct search *search, round_trip_list *out)
{
	for (size_t i = 0; i < EXAMPLES; i++) {
		const struct visit *example = &search->visits[i * search->count / EXAMPLES];
		if (example->request->rows.count > EXAMPLE_MAX_ROWS)
			continue;
		try_as_caller(search, example);
		try_as_callee(search, example);
	}
	if (isfinite(search->best.spread_ns))
		vec_push(out, search->best);
}

void round_trips_learn(const visit_list *visits, round_trip_list *out)
{
	VEC(struct search) searches = { 0 };
	struct map by_role = { 0 };
	vec_for_each(visit, visits) {
		uint32_t role = role_of(visit);
		uint32_t index = map_get_or_add(&by_role, role, 0, searches.count);
		if (index >= searches.count)
			vec_push(&searches,
			         (struct search){ .best = { role, .spread_ns = INFINITY } });
		struct search *search = &searches.items[index];
		if (search->count < VISITS_MAX)
			search->visits[search->count++] = *visit;
	}
	size_t tried = 0;
	vec_for_each(search, &searches) {
		if (search->count >= VISITS_MIN && tried++ < ROLES_MAX)
			learn_role(search, out);
	}
	map_free(&by_role);
	vec_free(&searches);
}

/* The time of a side's middle row. */
static double middle_ns(const struct visit *visit, bool is_own)
{
	number_list times = { 0 };
	vec_for_each(row, &visit->request->rows) {
		if (is_on_side(visit, row, is_own))
			vec_push(&times, (double)row->time_ns);
	}
	double median_ns = median_of(times.items, times.count);
	vec_free(&times);
	return median_ns;
}

static double shift_for(const struct visit *visit, const struct round_trip *trip,
                        struct interval own, struct interval others)
{
	double by_start_ns = (double)(others.start_ns - own.start_ns);
	double by_end_ns = (double)(others.end_ns - own.end_ns);
	double spare = spare_ns(trip, own, others);
	if (spare >= 0 && by_start_ns * by_end_ns <= 0)
		return 0;
	if (spare >= 0 && spare <= trip->spare_ns + SPARE_MAX_SPREADS * trip->spread_ns)
		return (by_start_ns + by_end_ns) / 2;

	/* One of the four times is off. Go by the end that keeps the request together. */
	double lag_ns = trip->spare_ns / (trip->is_caller ? 2 : -2);
	double apart_ns = middle_ns(visit, false) - middle_ns(visit, true);
	bool by_start = fabs(by_start_ns - apart_ns) < fabs(by_end_ns - apart_ns);
	return by_start ? by_start_ns - lag_ns : by_end_ns + lag_ns;
}

bool visit_place(const struct visit *visit, const round_trip_list *trips, double *shift_ns)
{
	uint32_t role = role_of(visit);
	vec_for_each(trip, trips) {
		struct interval own;
		struct interval others;
		if (trip->role == role && find_interval(visit, trip->own, true, &own) &&
		    find_interval(visit, trip->others, false, &others)) {
			*shift_ns = shift_for(visit, trip, own, others);
			return true;
		}
	}
	return false;
}
