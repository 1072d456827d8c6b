/* What a loop holds, for the files that make it up. */
#pragma once

#include "control/exhibits.h"
#include "control/loop.h"

struct loop {
	struct scene scene;
	struct budget budget;
	struct meter meter;
	struct map by_type, by_callee;
	switch_list switches;
	size_t peak_enabled;
	uint64_t untimed, unwatched; /* requests that were left out */
	exhibit_list exhibits;
	bool was_deferred, keeps_evidence, has_new_config;
};

/* Points that are on, other than for a survey. The caller frees the set. */
point_set loop_enabled_points(const struct loop *loop);
