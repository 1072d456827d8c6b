#include "fleet/board/queries.h"

void board_init(struct board *board)
{
	pthread_mutex_init(&board->lock, NULL);
}

void board_free(struct board *board)
{
	queries_free(board);
	vec_free(&board->points);
	vec_free(&board->gates);
	vec_free(&board->choices);
	vec_free(&board->enabled);
	vec_free(&board->inherited);
	vec_free(&board->callers);
	map_free(&board->points_by_name);
	pthread_mutex_destroy(&board->lock);
}

int board_check_open(const struct board *board, struct error *err)
{
	return board->has_ended ? error_set(err, -ESRCH, "the run has ended") : 0;
}

void board_fill_orders(const struct board *board, struct orders *orders)
{
	orders->revision = board->revision;
	orders->scout_after_ns = board->scout_after_ns;
	vec_for_each(point, &board->enabled)
		vec_push(&orders->enabled, *point);
	vec_for_each(caller, &board->callers)
		vec_push(&orders->callers, *caller);
	vec_for_each(query, &board->queries)
		vec_push(&orders->queries,
		         (struct wanted_query){ query->label.query, query->label.slot,
		                                slice_of(query->plan->text) });
}
