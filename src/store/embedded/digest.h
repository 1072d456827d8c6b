/* A summary for each group, service and operation in a block of request rows. With it a summary of
 * a long range need not read the rows, and a search passes over blocks that cannot match. */
#pragma once

#include "base/buffer.h"
#include "store/embedded/sql.h"
#include "store/requests.h"

/* Appends nothing if the rows are so few or so varied that it would not pay. */
void digest_encode(const struct request_row *rows, size_t count, struct buffer *out);

/* Fills a zeroed `out`, which the caller frees. False if the block has no digest that can be read:
 * its rows then say the same. */
bool digest_load(sqlite3 *connection, int64_t block_id, struct group_summaries *out);
