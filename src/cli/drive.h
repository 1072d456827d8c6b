/* Runs a loop on a plane, showing its decisions on standard error as they are made. */
#pragma once

#include "cli/options.h"
#include "control/loop.h"

struct driver {
	struct loop *loop;
	struct plane *plane;
	bool shows_steps;
	/* Called with each observation, before the loop sees it. */
	void (*on_observation)(void *context, const struct observation *observation);
	void *context;
};

struct loop *drive_new_loop(const struct options *options, const struct config *config);
/* Goes on until the plane's last observation. Returns 0, or a negative errno. */
int drive(const struct driver *driver, struct error *err);
