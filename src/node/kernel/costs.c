#include "node/kernel/costs.h"

#define SCHEDULING_MESSAGE_COST 12.0
#define LOOKUP_COST 8.0
#define TICK_COST 100.0 /* the timer's interrupt */
#define STACK_COST 30.0
#define STACK_KIB_COST 6.0

double costs_of_source(const struct tap_counts *counts, enum tap_source source)
{
	double runs = (double)counts->runs[source], messages = (double)counts->messages[source];
	switch (source) {
	case TAP_SCHEDULING:
		return RUN_COST * runs + SCHEDULING_MESSAGE_COST * messages;
	case TAP_SOCKETS:
		return RUN_COST * runs + MESSAGE_COST * messages +
		       LOOKUP_COST * (double)counts->lookups;
	case TAP_STACKS:
		return TICK_COST * runs + STACK_COST * messages +
		       STACK_KIB_COST * (double)counts->stack_bytes / 1024;
	default:
		return RUN_COST * runs + MESSAGE_COST * messages;
	}
}

double costs_of_all(const struct tap_counts *counts, uint64_t windows)
{
	double total = WINDOW_COST * (double)windows;
	for (enum tap_source source = 0; source < TAP_OUTSIDE_SOURCE_COUNT; source++)
		total += costs_of_source(counts, source);
	return total;
}
