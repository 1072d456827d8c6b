/* The subject under the live plane. Every observation is checked against what plane.h promises. */
#pragma once

#include "channel.h"
#include "support/unit.h"

struct rig {
	struct live_plane *live;
	struct observation seen;  /* the latest */
	VEC(struct trace) traces; /* that the last call to rig_settle() or rig_finish() brought */
	struct warnings warnings; /* set by rig_finish() */
};

extern struct rig rig;

int rig_open(void **state);
int rig_close(void **state);
#define WITH_RIG(test) cmocka_unit_test_setup_teardown(test, rig_open, rig_close)

/* These wait until the point is listed. Without a service, it is the subject's. */
const struct point *rig_point(const char *service, const char *name);
void rig_switch(const char *service, const char *name, bool on, uint8_t sample_shift);
void rig_switch_all_on(uint8_t sample_shift); /* the subject's */

/* Both return the outline of the traces since the last such call. */
const char *rig_settle(void); /* waits for every request that has begun */
const char *rig_finish(void); /* ends the subject */
