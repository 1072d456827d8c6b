/* The critical path through a wait. A thread that is blocked goes on in the thread that wakes it,
 * and where that one was blocked too, in its waker, and so on. */
#pragma once

#include "assemble/kernel/timelines.h"

struct leg {
	const struct timeline *thread;
	const struct stretch *stretch;
	struct period period;
};

/* A zeroed one is ready, and can be reused. It borrows from the timelines. */
struct waker_path {
	VEC(struct leg) legs; /* in order of time; what is unknown is left out */
	VEC(struct leg) pending;
};

/* Whether a thread ended it. */
bool stretch_has_waker(const struct stretch *stretch);

void waker_path_find(struct waker_path *path, const struct timelines *timelines,
                     const struct stretch *blocked, struct period period);
void waker_path_free(struct waker_path *path);

/* The longest leg of the thread that has most of the path. In a convoy that is the one that held
 * the lock for long, and not those that passed it on. NULL if there is none. */
const struct leg *waker_path_holder(const struct waker_path *path);
