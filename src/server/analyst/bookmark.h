/* What a worker leaves in the store: where it would resume, and for the reporter, which may be
 * another process, whether it keeps up. */
#pragma once

#include "base/units.h"
#include "store/store.h"

#define BOOKMARK_HEARTBEAT_NS (10 * NS_PER_S) /* it is saved at least this often */

struct bookmark {
	int64_t saved_ns;        /* Unix time */
	int64_t behind_ns;       /* since it last reached the end of the spans */
	int64_t newest_start_ns; /* of the traces that it has given rows */
	struct store_cursor cursor;
};

int bookmark_save(struct store *store, struct store_share share, const struct bookmark *bookmark,
                  struct error *err);
/* One that is missing or unreadable is zeroed: starting over costs time, and nothing else. */
int bookmark_load(struct store *store, struct store_share share, struct bookmark *out,
                  struct error *err);

/* Warns of each worker that is behind, silent or missing. None is missed during the first moments
 * after `watching_since_ns`. */
int bookmarks_warn(struct store *store, int64_t watching_since_ns, struct warnings *warnings,
                   struct error *err);
