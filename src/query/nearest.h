/* Finds the name that a query was meant to have: one that is spelled much the same in any case, or
 * that contains what was typed. Set `typed`, zero the rest, and offer each name. */
#pragma once

#include "base/arena.h"

#define NEAREST_EXAMPLES_MAX 6

struct nearest {
	struct slice typed;
	struct slice best; /* its data is NULL while none is near enough */
	size_t distance;
	struct slice examples[NEAREST_EXAMPLES_MAX];
	size_t offered;
};

void nearest_offer(struct nearest *nearest, struct slice name); /* borrows the name */
/* The end of a message: "; did you mean X?", or else some of the names. */
const char *nearest_hint(const struct nearest *nearest, struct arena *arena);
