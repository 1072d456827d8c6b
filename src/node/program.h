/* A command and everything that it starts, from start to end. One thread uses it. */
#pragma once

#include <sys/types.h>

#include "node/live_plane.h"
#include "node/region.h"

struct program {
	pid_t keeper; /* 0 once nothing is left to wait for */
	int reports;
	int64_t grace_ns;
	int64_t stopped_ns; /* when it was told to stop, on CLOCK_MONOTONIC; else 0 */
	bool was_killed;    /* something outlasted the grace period */
	bool was_abandoned; /* something outlasted SIGKILL too, or the keeper was killed */
	struct program_exit exit;
};

/* Without a region or a library, it gets nothing of Pythia. */
int program_start(struct program *program, const struct live_plane_options *options,
                  const struct region *region, struct error *err);

/* Waits at most that long, or until a signal comes. Returns whether all of it has ended. */
bool program_wait(struct program *program, int64_t timeout_ns);

void program_stop(struct program *program); /* later waits see it through */
