/* A store that holds one document under every name, and takes all that is written. */
#pragma once

#include "store/backend.h"

struct stand_in_store {
	struct store store;
	const struct slice *document; /* NULL for none */
};

struct stand_in_store stand_in_store_with(const struct slice *document);
