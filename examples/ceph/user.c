/* The load: mostly reads, and mostly of a few popular objects. */
#include <stdlib.h>
#include <unistd.h>

#include "disk.h"
#include "message.h"
#include "tiers.h"

#define MEAN_PAUSE_US 40000
#define POPULAR_OBJECTS 8
#define POPULAR_PERCENT 80

static enum operation choose_operation(unsigned *seed)
{
	static const enum operation mix[] = {
		OPERATION_READ, OPERATION_READ, OPERATION_READ, OPERATION_STAT, OPERATION_LIST,
	};
	return mix[rand_r(seed) % (sizeof(mix) / sizeof(*mix))];
}

static unsigned choose_object(unsigned *seed)
{
	bool is_popular = rand_r(seed) % 100 < POPULAR_PERCENT;
	return rand_r(seed) % (is_popular ? POPULAR_OBJECTS : OBJECT_COUNT);
}

void user_run(const struct lane *lane)
{
	unsigned seed = lane->user;
	struct message request = { .user = lane->user };
	do {
		usleep(rand_r(&seed) % (2 * MEAN_PAUSE_US));
		request.operation = choose_operation(&seed);
		request.object = choose_object(&seed);
	} while (message_exchange(lane->back, &request));
}
