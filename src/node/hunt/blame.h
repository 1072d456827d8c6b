/* From a spell's samples to the innermost function of the program's own that has most of its time.
 */
#pragma once

#include "node/hunt/episode.h"
#include "stats/exact.h"

/* What tells one cause's place from another's. All but the function may be NULL. */
struct haunt {
	const struct symbol *function, *caller;
	const struct symbol *inlined; /* in the function */
};

/* Given the finding's service and wait, it appends to the stack, and fills in the place and the
 * source. Without a function to blame, it changes nothing and returns zeroes. */
struct haunt blame_function(const struct spell *spell, struct finding *finding);

/* Of the samples that have a stack, those that are there or beneath. */
struct proportion blame_count(const struct spell *spell, struct haunt haunt);
