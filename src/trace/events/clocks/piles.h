/* A reply into a join, or the handover of a lock, decides a time only in some requests. In those,
 * the time between the two events is as sharp as any message's: it piles up. */
#pragma once

#include "trace/events/clocks/timetable.h"

/* Of the times from one event to another. */
struct pile {
	uint32_t clocks[2]; /* of the two events */
	double low_ns, high_ns;
	bool is_least, is_most; /* hardly any time lies below it, or above */
};

/* False if there is none, or if it holds nearly all requests. */
bool pile_find(const struct timetable *table, const struct timetable_column *a,
               const struct timetable_column *b, struct pile *out);

static inline double cells_apart_ns(const struct cell *a, const struct cell *b)
{
	return (double)(b->time_ns - a->time_ns) + b->blur_ns - a->blur_ns;
}

static inline struct pile pile_reversed(struct pile pile)
{
	return (struct pile){ .clocks = { pile.clocks[1], pile.clocks[0] },
		              .low_ns = -pile.high_ns,
		              .high_ns = -pile.low_ns,
		              .is_least = pile.is_most,
		              .is_most = pile.is_least };
}

static inline bool pile_is_on(const struct pile *pile, const struct cell *a, const struct cell *b)
{
	return a->clock == pile->clocks[0] && b->clock == pile->clocks[1];
}

static inline bool pile_holds(const struct pile *pile, const struct cell *a, const struct cell *b)
{
	return pile_is_on(pile, a, b) && cells_apart_ns(a, b) >= pile->low_ns &&
	       cells_apart_ns(a, b) <= pile->high_ns;
}
