#include "fleet/board/queries.h"

#include "base/clock.h"
#include "base/units.h"
#include "node/queries/live_queries.h"

#define UNREAD_NS (600 * NS_PER_S)

void queries_keep(struct board *board, struct plan *plan, struct query_label label)
{
	vec_push(&board->queries,
	         (struct fleet_query){ label, plan, table_new(plan), .is_kept = true });
}

void queries_add_tally(struct board *board, const struct tally *tally)
{
	vec_for_each(query, &board->queries)
		query_merge_tally(query->plan, query->label, tally, query->table);
}

void queries_add_misses(struct board *board, uint64_t count)
{
	vec_for_each(query, &board->queries)
		table_add_loss(query->table, count, "a point was passed where no advice could run");
}

static void note_change(struct board *board)
{
	vec_for_each(query, &board->queries)
		table_add_loss(
			query->table, 1,
			"advice paused for a moment while another query was added or removed");
}

static void remove_at(struct board *board, struct fleet_query *query)
{
	table_free(query->table);
	plan_free(query->plan);
	*query = board->queries.items[--board->queries.count];
	note_change(board);
}

void queries_expire(struct board *board, int64_t now_ns)
{
	for (size_t i = board->queries.count; i--;) {
		struct fleet_query *query = &board->queries.items[i];
		if (!query->is_kept && now_ns - query->read_ns > UNREAD_NS)
			remove_at(board, query);
	}
}

void queries_free(struct board *board)
{
	while (board->queries.count)
		remove_at(board, board->queries.items);
	vec_free(&board->queries);
}

static uint8_t free_slot(const struct board *board)
{
	uint32_t taken = 0;
	vec_for_each(query, &board->queries)
		taken |= 1U << query->label.slot;
	return __builtin_ctz(~taken);
}

/* As the nodes will, so that whoever asks hears of it. */
static int check_together(const struct board *board, const struct plan *plan,
                          struct query_label label, struct error *err)
{
	if (label.slot >= TALLY_QUERIES_MAX)
		return error_set(err, -E2BIG, "at most %d queries can run at once",
		                 TALLY_QUERIES_MAX);
	struct advice_set *set = NEW(struct advice_set, 1);
	vec_for_each(query, &board->queries)
		query_compile(query->plan, ADVICE_OPTIMISED, query->label, set, err);
	int rc = query_compile(plan, ADVICE_OPTIMISED, label, set, err);
	free(set);
	return rc;
}

int board_add_query(struct board *board, struct plan *plan, uint32_t *out_id, struct error *err)
{
	pthread_mutex_lock(&board->lock);
	struct query_label label = { live_queries_random_id(), free_slot(board) };
	int rc = board_check_open(board, err) ?: check_together(board, plan, label, err);
	if (rc) {
		plan_free(plan);
	} else {
		note_change(board);
		vec_push(&board->queries, (struct fleet_query){ label, plan, table_new(plan),
		                                                .read_ns = unix_ns() });
		*out_id = label.query;
	}
	pthread_mutex_unlock(&board->lock);
	return rc;
}

static struct fleet_query *find(const struct board *board, uint32_t id)
{
	vec_for_each(query, &board->queries) {
		if (query->label.query == id)
			return query;
	}
	return NULL;
}

bool board_read_query(struct board *board, uint32_t id, struct query_result *out)
{
	pthread_mutex_lock(&board->lock);
	struct fleet_query *query = find(board, id);
	if (query) {
		query->read_ns = unix_ns();
		*out = table_result(query->table);
		warnings_add_all(&out->warnings, &query->plan->warnings);
	}
	pthread_mutex_unlock(&board->lock);
	return query != NULL;
}

bool board_remove_query(struct board *board, uint32_t id)
{
	pthread_mutex_lock(&board->lock);
	struct fleet_query *query = find(board, id);
	if (query)
		remove_at(board, query);
	pthread_mutex_unlock(&board->lock);
	return query != NULL;
}
