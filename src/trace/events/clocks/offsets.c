#include "trace/events/clocks/offsets.h"

#include <math.h>

#include "trace/events/quantiles.h"

/* By how many jitters a message must arrive early, to prove that clocks disagree. Two receivers
 * of one message can pass for a message, which then comes early by less than one. */
#define PROOF_CERTAIN 1
#define PROOF_DOUBTFUL 8
#define PROOF_MIN_LAGS 8
#define OUTCLASSED_RATIO 16
#define BOUNDS_MAX 4096

struct bound {
	const struct route *route;
	double floor_ns;
};

struct solver {
	size_t count;
	struct correction *clocks;
	VEC(struct bound) bounds; /* those that agree with all better ones */
	double *most_ns; /* for two clocks: how far the first's shift may exceed the other's */
	bool *is_fixed;
	double usual_lag_ns;
};

static double *most_ns(const struct solver *solver, size_t a, size_t b)
{
	return &solver->most_ns[a * solver->count + b];
}

/* Joins the clocks into groups along the best routes, and gives each group one rate. */
static bool join_clocks(struct solver *solver, const route_list *routes)
{
	struct correction *clocks = solver->clocks;
	bool has_drift = false;
	for (uint32_t i = 0; i < solver->count; i++)
		clocks[i] = (struct correction){ .reference = i };
	vec_for_each(route, routes) {
		struct correction from = clocks[route->from];
		struct correction to = clocks[route->to];
		if (from.reference == to.reference)
			continue;
		double drift = route_drift(route);
		double excess = to.rate - from.rate + drift;
		has_drift |= drift != 0;
		for (struct correction *clock = clocks; clock < clocks + solver->count; clock++) {
			if (clock->reference != MAX(from.reference, to.reference))
				continue;
			clock->rate += clock->reference == to.reference ? -excess : excess;
			clock->reference = MIN(from.reference, to.reference);
		}
	}
	return has_drift;
}

/* Keeps the table closed under chaining. */
static void tighten(struct solver *solver, size_t from, size_t to, double floor_ns)
{
	for (size_t a = 0; a < solver->count; a++) {
		double to_end_ns = *most_ns(solver, a, from) + floor_ns;
		if (to_end_ns >= *most_ns(solver, a, to))
			continue;
		for (size_t b = 0; b < solver->count; b++)
			*most_ns(solver, a, b) =
				MIN(*most_ns(solver, a, b), to_end_ns + *most_ns(solver, to, b));
	}
}

/* No clock is known better than the best route to it allows. */
static void count_route(struct correction *clock, const struct route *route)
{
	if (!clock->message_count)
		clock->error_ns = route->jitter_ns / 2;
	clock->message_count += route->lags.count;
}

static bool is_outclassed(const struct route *route, const struct correction *clock)
{
	return clock->message_count && route->jitter_ns > OUTCLASSED_RATIO * clock->error_ns;
}

/* A route may narrow what better ones leave open, but only by more than its own noise. */
static void add_bound(struct solver *solver, const struct route *route)
{
	struct correction *from = &solver->clocks[route->from];
	struct correction *to = &solver->clocks[route->to];
	if (!route->is_certain && is_outclassed(route, from) && is_outclassed(route, to))
		return;
	double floor_ns = route_floor_ns(route, from->rate, to->rate);
	double least_ns = -*most_ns(solver, route->to, route->from);
	bool is_open = isinf(*most_ns(solver, route->from, route->to));
	if (floor_ns + (is_open ? route->jitter_ns : 0) < least_ns)
		return;
	floor_ns = fmax(floor_ns, least_ns);
	count_route(from, route);
	count_route(to, route);
	vec_push(&solver->bounds, (struct bound){ route, floor_ns });
	if (floor_ns + route->jitter_ns / 2 < *most_ns(solver, route->from, route->to))
		tighten(solver, route->from, route->to, floor_ns);
}

static bool proves_skew(const struct bound *bound)
{
	const struct route *route = bound->route;
	double jitters = route->is_certain ? PROOF_CERTAIN : PROOF_DOUBTFUL;
	return route->lags.count >= PROOF_MIN_LAGS && bound->floor_ns < -jitters * route->jitter_ns;
}

/* Half the shortest round trip of the usual clock. */
static double find_usual_lag_ns(const struct solver *solver)
{
	double halves[CLOCKS_MAX];
	size_t count = 0;
	for (size_t a = 0; a < solver->count; a++) {
		double shortest_ns = INFINITY;
		for (size_t b = 0; b < solver->count; b++) {
			if (b != a)
				shortest_ns = fmin(shortest_ns,
				                   *most_ns(solver, a, b) + *most_ns(solver, b, a));
		}
		if (isfinite(shortest_ns))
			halves[count++] = shortest_ns / 2;
	}
	return median_of(halves, count);
}

struct range {
	double low_ns, high_ns;
};

static struct range range_of(const struct solver *solver, size_t clock)
{
	struct range range = { -INFINITY, INFINITY };
	for (size_t other = 0; other < solver->count; other++) {
		if (!solver->is_fixed[other])
			continue;
		double shift_ns = solver->clocks[other].shift_ns;
		range.low_ns = MAX(range.low_ns, shift_ns - *most_ns(solver, other, clock));
		range.high_ns = MIN(range.high_ns, shift_ns + *most_ns(solver, clock, other));
	}
	return range;
}

/* A clock that may well be right is left alone. */
static void fix(struct solver *solver, size_t clock, double shift_ns, double error_ns)
{
	struct range range = range_of(solver, clock);
	error_ns += solver->clocks[clock].error_ns;
	shift_ns = fmin(fmax(shift_ns, range.low_ns), range.high_ns);
	bool may_be_right = fabs(shift_ns) <= error_ns && range.low_ns <= 0 && range.high_ns >= 0;
	solver->clocks[clock].shift_ns = may_be_right ? 0 : shift_ns;
	solver->clocks[clock].error_ns = error_ns;
	solver->is_fixed[clock] = true;
}

static bool fix_narrowest(struct solver *solver)
{
	struct range best = { -INFINITY, INFINITY };
	size_t chosen = 0;
	for (size_t clock = 0; clock < solver->count; clock++) {
		struct range range = solver->is_fixed[clock] ? best : range_of(solver, clock);
		if (range.high_ns - range.low_ns < best.high_ns - best.low_ns) {
			best = range;
			chosen = clock;
		}
	}
	double half_ns = (best.high_ns - best.low_ns) / 2;
	if (isfinite(half_ns))
		fix(solver, chosen, best.low_ns + half_ns, fmax(half_ns, solver->usual_lag_ns));
	return isfinite(half_ns);
}

/* With messages in one direction only, a clock that is ahead looks like a long lag. Since these
 * clocks are known to disagree, the lag is taken to be the usual one. */
static bool fix_one_sided(struct solver *solver)
{
	vec_for_each(bound, &solver->bounds) {
		const struct route *route = bound->route;
		if (solver->is_fixed[route->from] == solver->is_fixed[route->to])
			continue;
		double excess_ns = bound->floor_ns - solver->usual_lag_ns;
		double error_ns = solver->usual_lag_ns + route->jitter_ns;
		if (solver->is_fixed[route->from])
			fix(solver, route->to, solver->clocks[route->from].shift_ns - excess_ns,
			    error_ns);
		else
			fix(solver, route->from, solver->clocks[route->to].shift_ns + excess_ns,
			    error_ns);
		return true;
	}
	return false;
}

static void fix_all(struct solver *solver)
{
	solver->usual_lag_ns = find_usual_lag_ns(solver);
	for (size_t clock = 0; clock < solver->count; clock++)
		solver->is_fixed[clock] = solver->clocks[clock].reference == clock;
	while (fix_narrowest(solver) || fix_one_sided(solver))
		continue;
}

struct skew_verdict offsets_solve(const route_list *routes, size_t clock_count,
                                  struct correction *out)
{
	struct solver solver = { .count = clock_count,
		                 .clocks = out,
		                 .most_ns = NEW(double, clock_count *clock_count),
		                 .is_fixed = NEW(bool, clock_count) };
	for (size_t a = 0; a < clock_count; a++) {
		for (size_t b = 0; b < clock_count; b++)
			*most_ns(&solver, a, b) = a == b ? 0 : INFINITY;
	}

	struct skew_verdict verdict = { .is_skewed = join_clocks(&solver, routes) };
	for (size_t i = 0; i < MIN(routes->count, BOUNDS_MAX); i++)
		add_bound(&solver, &routes->items[i]);
	vec_for_each(bound, &solver.bounds) {
		verdict.is_skewed |= proves_skew(bound);
		if (bound->route->is_certain && bound->route->lags.count >= PROOF_MIN_LAGS)
			verdict.earliness_ns = fmax(verdict.earliness_ns, -bound->floor_ns);
	}
	if (verdict.is_skewed)
		fix_all(&solver);

	vec_free(&solver.bounds);
	free(solver.most_ns);
	free(solver.is_fixed);
	return verdict;
}
