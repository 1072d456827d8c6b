/* What a board holds, for the files that make it up and for its owner. Times are Unix times. */
#pragma once

#include <pthread.h>

#include "fleet/board/board.h"
#include "query/compile/compile.h"

struct chosen_point {
	struct named_point point;
	uint32_t choice; /* enum point_choice */
};

struct fleet_query {
	struct query_label label;
	struct plan *plan;
	struct table *table;
	int64_t read_ns;
	bool is_kept; /* however long nobody reads it */
};

typedef VEC(struct point) point_list;

struct board {
	pthread_mutex_t lock; /* guards the rest */
	point_list points;
	VEC(uint8_t) gates; /* per point, as the loop has it */
	struct map points_by_name;
	VEC(struct chosen_point) choices;
	named_point_list inherited; /* from an earlier loop, until this one has caught up */
	int64_t inherited_until_ns;
	named_point_list enabled; /* all that together */
	uint64_t revision;
	int64_t scout_after_ns;
	VEC(struct wanted_callees) callers;

	VEC(struct fleet_query) queries;
	uint64_t changes; /* to what a hub saves */
	bool has_ended;   /* there is nothing to steer any more */
};

void board_init(struct board *board); /* a zeroed one */
void board_free(struct board *board);

/* The board is locked for these two. */
int board_check_open(const struct board *board, struct error *err);
/* Adds what is wanted of the points and queries. The texts are lent until it is unlocked. */
void board_fill_orders(const struct board *board, struct orders *orders);
