/* Which recent blocks each follower has had. That is too much for a cursor, which holds only a
 * token for it. Losing a trail, as in a restart, repeats those blocks and misses none. */
#pragma once

#include "base/vec.h"

struct block_key {
	int64_t arrived_ns;
	uint64_t writer;
};

typedef VEC(struct block_key) block_keys;

struct trails *trails_new(void);
void trails_free(struct trails *trails);

/* Hands over what was left under the token, and forgets it. An unknown token gives no keys. */
block_keys trails_take(struct trails *trails, uint64_t token);
/* Takes over the keys. When there are too many trails, the one unused longest goes. */
void trails_leave(struct trails *trails, uint64_t token, block_keys keys);
