/* What one node might be waiting for: a table with a row for each family that has the node, and a
 * column of gaps for each group that always comes first or shares a lock with it. */
#pragma once

#include "analysis/model/gaps.h"

struct gap_column {
	struct wait wait;
	const struct symbol *task;
	int64_t *gaps_ns; /* per row, since the group's latest end; or GAP_NONE */
	gap_list sorted;
	int64_t floor_ns;
	size_t nearest_count; /* rows in which no other candidate ended later */
	bool is_chosen;
};

struct gap_table {
	size_t row_count;
	/* Per row, the time since the node could have started if it waited for nothing: since the
	 * start of the segment before it in its task, or else of its family. */
	int64_t *since_anchor_ns;
	int64_t *since_any_end_ns;      /* since the latest end of any sibling; or GAP_NONE */
	bool follows_in_task;           /* in most rows; the others are left out */
	VEC(struct gap_column) columns; /* locks, then a bounded number of others, nearest first */
};

struct gap_table gap_table_find(const struct causal_model *model, const struct scope *scope,
                                uint32_t node);
void gap_table_free(struct gap_table *table);
