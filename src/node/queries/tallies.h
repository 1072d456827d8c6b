/* The node's side of struct wire_tallies: it empties what the threads are not using. */
#pragma once

#include "wire/region.h"

typedef void tally_reader(void *context, const struct tally *tally);

/* Reads the halves that were retired by the last call, which must be a while ago. */
void tallies_gather(struct wire_region *region, tally_reader *read, void *context);
/* Reads both, once no more advice can start. */
void tallies_gather_all(struct wire_region *region, tally_reader *read, void *context);
