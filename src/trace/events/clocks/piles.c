#include "trace/events/clocks/piles.h"

#include <math.h>

#include "trace/events/quantiles.h"

#define TIMES_MAX 1024
#define SEED_ONE_IN 25 /* the densest so many of the times are where the search starts */
#define SEED_MIN 16
#define WIDENING 1.5
#define PILE_MAX_SHARE 0.8
#define STRAYS_ONE_IN 50

struct times {
	double ns[TIMES_MAX];
	size_t count;
};

/* Takes the first two clocks that the events are seen on. */
static void gather(const struct cell *a, const struct cell *b, size_t request_count,
                   struct times *times, struct pile *pile)
{
	times->count = 0;
	for (const struct cell *end = a + request_count; a < end && times->count < TIMES_MAX;
	     a++, b++) {
		if (!a->is_present || !b->is_present || a->clock == CLOCK_NONE ||
		    b->clock == CLOCK_NONE)
			continue;
		if (!times->count)
			*pile = (struct pile){ .clocks = { a->clock, b->clock } };
		if (pile_is_on(pile, a, b))
			times->ns[times->count++] = cells_apart_ns(a, b);
	}
	array_sort(times->ns, times->count, sizeof(*times->ns), compare_numbers);
}

static size_t count_between(const struct times *times, double low_ns, double high_ns)
{
	size_t count = 0;
	for (size_t i = 0; i < times->count; i++)
		count += times->ns[i] >= low_ns && times->ns[i] <= high_ns;
	return count;
}

static size_t count_around(const struct times *times, double middle_ns, double radius_ns)
{
	return count_between(times, middle_ns - radius_ns, middle_ns + radius_ns);
}

bool pile_find(const struct timetable *table, const struct timetable_column *a,
               const struct timetable_column *b, struct pile *out)
{
	struct times times;
	gather(a->cells, b->cells, table->request_count, &times, out);
	size_t reach = MAX(times.count / SEED_ONE_IN, SEED_MIN);
	if (times.count <= reach)
		return false;

	/* It is widened until twice as much again around it holds under half as many. */
	struct mode seed = mode_of(times.ns, times.count, reach);
	double middle_ns = seed.start_ns + seed.width_ns / 2;
	double radius_ns = fmax(seed.width_ns, (double)table->resolution_ns);
	while (2 * count_around(&times, middle_ns, 3 * radius_ns) >
	       3 * count_around(&times, middle_ns, radius_ns))
		radius_ns *= WIDENING;
	out->low_ns = middle_ns - 2 * radius_ns;
	out->high_ns = middle_ns + 2 * radius_ns;
	size_t held = count_between(&times, out->low_ns, out->high_ns);
	size_t below = count_between(&times, -INFINITY, out->low_ns);
	out->is_least = below <= times.count / STRAYS_ONE_IN;
	out->is_most = times.count - held <= below + times.count / STRAYS_ONE_IN;
	return (double)held <= PILE_MAX_SHARE * (double)times.count;
}
