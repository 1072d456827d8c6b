/* Finds out where slow requests spend their time, so that the search can skip to those functions.
 *
 * It watches which request each thread is in, which stops nobody. A thread that stays in one for
 * long has its stack sampled, a few times at most. A zeroed scout is ready. */
#pragma once

#include "node/native/crew.h"

struct scouted {
	struct wire_trace trace; /* zero for the callees of `caller` */
	uint32_t caller;
	int64_t time_ns;
	index_list points;
	bool is_hunted, is_handed_over;
};

struct scout {
	int64_t after_ns;      /* in one request, before a thread is sampled; 0 while it rests */
	int64_t paid_until_ns; /* each sample moves it on, and they wait while it is far ahead */
	struct watch {
		struct wire_trace trace;
		int64_t sampled_ns;
		unsigned samples;
	} watches[WIRE_RINGS];
	VEC(struct scouted) scouted;
	VEC(struct sighting) sightings;
};

void scout_free(struct scout *scout);

/* Returns how soon it wants to be called again. */
int64_t scout_look(struct scout *scout, struct crew *crew);
/* Takes a sample that a hunt has made of a recorded request. */
void scout_adopt(struct scout *scout, struct scope scope, struct wire_trace trace,
                 const struct stack *stack);
/* Lists what the function of this point calls. */
void scout_open_up(struct scout *scout, struct crew *crew, uint32_t point);

/* Adds the sightings that belong to the observation's traces. They last until the next call. */
void scout_hand_over(struct scout *scout, struct observation *observation);
