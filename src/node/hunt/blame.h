/* From a spell's samples to the innermost function of the program's own that has most of its time.
 */
#pragma once

#include "node/hunt/episode.h"

/* Given the finding's service and wait, it appends to the stack, and fills in the place and the
 * source. Returns a hash of what leads to that function, and of what is inlined there. Without a
 * function to blame, it changes nothing and returns 0. */
uint64_t blame_function(const struct spell *spell, struct finding *finding);

double blame_share(const struct spell *spell, const struct symbol *function); /* with callees */
