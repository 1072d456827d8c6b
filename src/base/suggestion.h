/* Finds what a mistyped word was meant to be. Set `typed`, zero the rest, and offer each word. */
#pragma once

#include "base/slice.h"

struct suggestion {
	struct slice typed;
	const char *best; /* NULL while none is near enough */
	size_t distance;
};

void suggestion_offer(struct suggestion *suggestion, const char *word);
