#include "trace/events/clocks/lags.h"

#include <math.h>

#include "trace/events/quantiles.h"

#define FLOOR_QUANTILE 0.02
#define MODE_SHARE 0.1
#define MODE_MIN_LAGS 4
/* The jitter of a message that seldom decides is overstated, and may span another cluster. */
#define CLUSTER_MAX_MODES 16
#define CLUSTER_MIN_LAGS 100
#define FEW_LAGS 16 /* a route with so many is trusted half as much */

#define WINDOWS_MIN 4
#define WINDOWS_MAX 16
#define WINDOW_MIN_LAGS 12
#define DRIFT_ROUNDS 3
#define DRIFT_MIN_SPREADS 6
#define DRIFT_MAX 2e-3 /* beyond any crystal: it is the lag itself that grows */

/* The narrowest range that holds a share of the lags, which it sorts. */
static struct mode find_mode(double *lags, size_t count)
{
	array_sort(lags, count, sizeof(*lags), compare_numbers);
	size_t reach = MIN(MAX((size_t)(MODE_SHARE * (double)count), MODE_MIN_LAGS), count - 1);
	return mode_of(lags, count, reach);
}

/* A few lags may all miss the floor of their message, which then shows in how they scatter. */
static void allow_for_scatter(struct route *route)
{
	double lags[WINDOWS_MIN * WINDOW_MIN_LAGS];
	if (route->lags.count >= ARRAY_LEN(lags))
		return;
	for (size_t i = 0; i < route->lags.count; i++)
		lags[i] = route->lags.items[i].lag_ns;
	route->jitter_ns = fmax(route->jitter_ns, find_mode(lags, route->lags.count).width_ns);
}

static void gather_message(const struct timetable *table, const struct message *message,
                           route_list *routes)
{
	struct map by_clocks = { 0 };
	for (size_t i = 0; i < table->request_count; i++) {
		const struct cell *sent = &message->sender->cells[i];
		const struct cell *received = &message->receiver->cells[i];
		if (!sent->is_present || !received->is_present || sent->clock == received->clock ||
		    sent->clock == CLOCK_NONE || received->clock == CLOCK_NONE)
			continue;
		if (message->is_piled && pile_is_on(&message->pile, sent, received) &&
		    !pile_holds(&message->pile, sent, received))
			continue;
		uint32_t index =
			map_get_or_add(&by_clocks, sent->clock, received->clock, routes->count);
		if (index >= routes->count)
			vec_push(routes, (struct route){ sent->clock, received->clock,
			                                 .jitter_ns = message->jitter_ns,
			                                 .is_certain = message->is_certain });
		vec_push(&routes->items[index].lags,
		         (struct lag){ (double)(sent->time_ns - table->middle_ns),
		                       (double)(received->time_ns - sent->time_ns) });
	}
	map_free(&by_clocks);
}

static double doubt_of(const struct route *route)
{
	return route->jitter_ns * (route->is_certain ? 1 : 2) *
	       (1 + FEW_LAGS / (double)route->lags.count);
}

static int compare_routes(const void *left, const void *right)
{
	const struct route *a = left;
	const struct route *b = right;
	if ((a->lags.count == 1) != (b->lags.count == 1))
		return COMPARE(b->lags.count, a->lags.count);
	if (doubt_of(a) != doubt_of(b))
		return COMPARE(doubt_of(a), doubt_of(b));
	return a->from != b->from ? COMPARE(a->from, b->from) : COMPARE(a->to, b->to);
}

void routes_gather(const struct timetable *table, const message_list *messages, route_list *out)
{
	vec_for_each(message, messages)
		gather_message(table, message, out);
	vec_for_each(route, out)
		allow_for_scatter(route);
	vec_sort(out, compare_routes);
}

void routes_free(route_list *routes)
{
	vec_for_each(route, routes)
		vec_free(&route->lags);
	vec_free(routes);
}

/* The low edge of the densest cluster. What lies far below it is corrupt, or another message. */
static double floor_of(double *lags, size_t count, double jitter_ns)
{
	struct mode mode = find_mode(lags, count);
	double reach_ns = 2 * jitter_ns;
	if (count >= CLUSTER_MIN_LAGS && mode.width_ns > 0)
		reach_ns = fmin(reach_ns, CLUSTER_MAX_MODES * mode.width_ns);
	size_t start = 0;
	while (lags[start] < mode.start_ns - reach_ns)
		start++;
	return lags[start + (size_t)(FLOOR_QUANTILE * (double)(count - start))];
}

double route_floor_ns(const struct route *route, double from_rate, double to_rate)
{
	double *lags = NEW(double, route->lags.count);
	for (size_t i = 0; i < route->lags.count; i++) {
		struct lag lag = route->lags.items[i];
		lags[i] = lag.lag_ns * (1 + to_rate) + (to_rate - from_rate) * lag.time_ns;
	}
	double floor_ns = floor_of(lags, route->lags.count, route->jitter_ns);
	free(lags);
	return floor_ns;
}

/* The floor of one of `count` parts of the route, with a drift taken out. */
static struct lag window_floor(const struct route *route, size_t window, size_t count, double drift)
{
	struct route part = *route;
	size_t start = route->lags.count * window / count;
	part.lags.items += start;
	part.lags.count = route->lags.count * (window + 1) / count - start;

	double *times = NEW(double, part.lags.count);
	for (size_t i = 0; i < part.lags.count; i++)
		times[i] = part.lags.items[i].time_ns;
	struct lag floor = { median_of(times, part.lags.count), route_floor_ns(&part, drift, 0) };
	free(times);
	return floor;
}

/* Theil and Sen's estimator. */
static double median_slope(const struct lag *floors, size_t count)
{
	double slopes[WINDOWS_MAX * WINDOWS_MAX / 2];
	size_t slope_count = 0;
	for (const struct lag *a = floors; a < floors + count; a++) {
		for (const struct lag *b = a + 1; b < floors + count; b++) {
			if (b->time_ns != a->time_ns)
				slopes[slope_count++] =
					(b->lag_ns - a->lag_ns) / (b->time_ns - a->time_ns);
		}
	}
	return median_of(slopes, slope_count);
}

double route_drift(const struct route *route)
{
	size_t count = MIN(route->lags.count / WINDOW_MIN_LAGS, WINDOWS_MAX);
	if (count < WINDOWS_MIN)
		return 0;

	struct lag floors[WINDOWS_MAX];
	double residuals[WINDOWS_MAX];
	double drift = 0;
	for (int round = 0; round < DRIFT_ROUNDS; round++) {
		for (size_t i = 0; i < count; i++) {
			floors[i] = window_floor(route, i, count, drift);
			residuals[i] = floors[i].lag_ns;
		}
		drift += median_slope(floors, count);
	}
	double change_ns = fabs(drift * (floors[count - 1].time_ns - floors[0].time_ns));
	double noise_ns =
		fmax(DRIFT_MIN_SPREADS * spread_of(residuals, count), route->jitter_ns / 2);
	return change_ns > noise_ns && fabs(drift) <= DRIFT_MAX ? drift : 0;
}
