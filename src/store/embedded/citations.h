/* Cited traces. Citing one only notes its id. When a block is dropped, what it holds of each cited
 * trace is saved as a block of its own, which the table `saved` ties to the citation. */
#pragma once

#include "store/embedded/state.h"

int citations_load(sqlite3 *connection, struct wanted *out, struct error *err);

/* Call it before the block is removed. */
int citations_save(struct embedded *embedded, sqlite3 *connection, const struct wanted *cited,
                   enum shelf shelf, int64_t id, struct error *err);

/* Drops the oldest citation, with all that was saved for it, if it is older than `before_ns`. */
int citations_drop_oldest(sqlite3 *connection, int64_t before_ns, bool *has_dropped,
                          struct error *err);
