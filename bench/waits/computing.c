/* Steps that only need a processor. */
#include "plant.h"
#include "steps.h"
#include "work.h"

/* Order 0 is an alias of itself. */
void resolve_alias(struct order *order)
{
	volatile bool is_alias = plant.cause == CAUSE_ENDLESS_LOOP && order->id == 0;
	do
		order->digest = work(order->digest, 4);
	while (is_alias);
}

void score_offers(struct order *order)
{
	order->digest = work(order->digest, 12 + plant_delay_us(CAUSE_COMPUTE, order->id));
}

/* A hog or a quota strikes whatever runs, so these two are most of a request's work. That work is
 * the same in every request: all the variance comes from outside. */

void scale_thumbnail(struct order *order)
{
	order->digest = work(order->digest, plant.cause == CAUSE_HOG ? plant.size_us : 15);
}

/* By the clock that the quota counts, or a machine that slows down would overrun it for good. */
void compress_page(struct order *order)
{
	order->digest = work(order->digest, 10);
	if (plant.cause != CAUSE_QUOTA)
		return;
	for (int64_t end_us = thread_cpu_us() + plant.size_us; thread_cpu_us() < end_us;)
		order->digest = work(order->digest, 100);
}
