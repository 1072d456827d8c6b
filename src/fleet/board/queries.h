/* A board's queries. Each host runs the same advice under the same label, so baggage means the same
 * on all, and the tallies add up here. The board is locked. */
#pragma once

#include "fleet/board/state.h"

/* Takes over the plan, whose advice is known to fit beside that of the others. */
void queries_keep(struct board *board, struct plan *plan, struct query_label label);
void queries_add_tally(struct board *board, const struct tally *tally);
void queries_add_misses(struct board *board, uint64_t count);
void queries_expire(struct board *board, int64_t now_ns);
void queries_free(struct board *board);
