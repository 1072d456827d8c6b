/* What the parts that explain a request look at. All of it is borrowed. */
#pragma once

#include "assemble/kernel/timelines.h"
#include "node/outside/stacks/samples.h"
#include "node/outside/subjects.h"

struct outside_scene {
	struct subjects *subjects;
	const struct samples *samples;
	const struct timelines *timelines;
};
