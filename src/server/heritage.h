/* A store may hold what came in before --no-values or --redact was given. A document in it has the
 * flags that all of its data has passed. */
#pragma once

#include "store/store.h"

#define HERITAGE_WARNING                                                                           \
	"the store has data from before --no-values or --redact was given. Its traces are "        \
	"screened as they are read, but their values are still on disk, and may show in the "      \
	"names of old requests and in past findings; only an empty store is free of them"

/* Brings the document up to date, and tells whether the warning is due. */
int heritage_review(struct store *store, bool *has_unscreened_data, struct error *err);
