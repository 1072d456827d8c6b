/* Finds, for each part of a joiner, the call that it answers. */
#pragma once

#include "fleet/hub/joiner.h"

/* Sets every part's `caller` and `call`, so that they make a forest. */
void links_find(struct part *parts, size_t count);
uint32_t links_top(const struct part *parts, uint32_t index); /* where its request came in */
