/* The sentry watches the threads' pulses, and samples those whose turn lasts. A stall comes only
 * once, and the loop may be busy for longer than that. So it has a thread of its own, with every
 * signal blocked, and its own view of each process. */
#pragma once

#include "node/native/pulses/lapses.h"

struct sentry;

/* Before any process joins the region. */
int sentry_start(struct collector *collector, int64_t threshold_ns, struct sentry **out,
                 struct error *err);
/* What still lasts is cut off, and comes with the next haul. A second call does nothing. */
void sentry_stop(struct sentry *sentry);
void sentry_free(struct sentry *sentry); /* accepts NULL */

/* Lets it sample the process in this slot, whose id here is `pid`; 0 forbids that again. */
void sentry_admit(struct sentry *sentry, uint32_t slot, uint32_t serial, pid_t pid);
struct haul sentry_take_haul(struct sentry *sentry); /* the caller frees it */

struct sentry_state {
	int64_t longest_pause_ns;   /* of a sampled thread */
	int64_t longest_absence_ns; /* of its own, while no thread was timing its ends */
	uint64_t lost_lapses;
};

struct sentry_state sentry_state(struct sentry *sentry);
