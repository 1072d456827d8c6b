/* Steps that wait for another thread. */
#include <pthread.h>
#include <unistd.h>

#include "plant.h"
#include "steps.h"
#include "work.h"

static pthread_mutex_t sessions_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t stock_lock = PTHREAD_MUTEX_INITIALIZER;

void lookup_session(struct order *order)
{
	pthread_mutex_lock(&sessions_lock);
	order->digest = work(order->digest, 1);
	pthread_mutex_unlock(&sessions_lock);
	order->digest = work(order->digest, 5);
}

void *reap_sessions(void *unused __attribute__((unused)))
{
	pthread_setname_np(pthread_self(), "session-reaper");
	for (uint64_t random = plant.seed;;) {
		usleep(draw_rest_us(&random, plant.size_us, plant.share));
		pthread_mutex_lock(&sessions_lock);
		random = work(random, plant.size_us / 10);
		usleep(draw_around(&random, plant.size_us * 9 / 10));
		pthread_mutex_unlock(&sessions_lock);
	}
	return NULL;
}

void reserve_stock(struct order *order)
{
	pthread_mutex_lock(&stock_lock);
	order->digest = work(order->digest, 1);
	pthread_mutex_unlock(&stock_lock);
	order->digest = work(order->digest, 7);
}

void recount_stock(struct order *order)
{
	pthread_setname_np(pthread_self(), "back-office");
	pthread_mutex_lock(&stock_lock);
	order->digest = work(order->digest, plant.size_us / 10);
	usleep(plant.size_us * 9 / 10);
	pthread_mutex_unlock(&stock_lock);
}
