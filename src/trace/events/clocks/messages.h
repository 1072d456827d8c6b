/* Finds the pairs of events of which one sets off the other: messages and wake-ups.
 *
 * The time between two events is the sum of the steps that connect them, and each step blurs it
 * further. So the true steps are the minimum spanning tree of all pairs, by blur (after Chow and
 * Liu). Blur is measured on the change from one request to the next on the same two machines, in
 * which offsets and drift cancel, and by a low quantile. A message that decides the time only now
 * and then is measured in those requests alone (piles.h). */
#pragma once

#include "trace/events/clocks/piles.h"

struct message {
	const struct timetable_column *sender, *receiver;
	double jitter_ns; /* how far from its least a lag may lie by chance */
	bool is_certain;  /* it is sharper than most work, and its direction is plain */
	bool is_piled;    /* on the pile's clocks, only the requests in it count */
	struct pile pile; /* from the sender to the receiver */
};

typedef VEC(struct message) message_list;

/* They borrow the table. */
void messages_find(const struct timetable *table, message_list *out);
