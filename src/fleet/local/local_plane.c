#include "fleet/local/local_plane.h"

#include "base/clock.h"
#include "fleet/board/queries.h"
#include "fleet/board/switches.h"
#include "query/query.h"

static void take_tally(void *context, const struct tally *tally)
{
	struct board *board = context;
	pthread_mutex_lock(&board->lock);
	queries_add_tally(board, tally);
	pthread_mutex_unlock(&board->lock);
}

/* The board numbers the points as the plane does, since both know each by its name. */
static void list_points(struct board *board, const struct observation *observation)
{
	for (size_t i = 0; i < observation->point_count; i++) {
		uint32_t index = switches_list_point(board, &observation->points[i]);
		board->points.items[index] = observation->points[i];
	}
}

static int observe(struct plane *plane, struct observation *out, struct error *err)
{
	struct local_plane *local = (struct local_plane *)plane;
	struct plane *live = live_plane_as_plane(local->obedience.live);
	int rc = live->observe(live, out, err);
	if (rc)
		return rc;
	local->observation = *out;
	uint64_t missed = local->obedience.queries->missed;

	struct board *board = &local->board;
	pthread_mutex_lock(&board->lock);
	list_points(board, out);
	switches_copy_points(board, &local->points);
	queries_add_misses(board, missed - MIN(missed, local->missed_advice));
	queries_expire(board, unix_ns());
	board->has_ended = out->last;
	pthread_mutex_unlock(&board->lock);

	local->missed_advice = missed;
	out->points = local->points.items;
	return 0;
}

static void apply(struct plane *plane, const struct point_switch *switches, size_t count)
{
	struct local_plane *local = (struct local_plane *)plane;
	if (local->observation.last)
		return;
	struct decisions decisions = { .switches = switches, .switch_count = count };
	struct orders orders = { 0 };
	struct arena texts = { 0 };
	pthread_mutex_lock(&local->board.lock);
	switches_follow(&local->board, &decisions, unix_ns());
	board_fill_orders(&local->board, &orders);
	vec_for_each(query, &orders.queries)
		query->text = slice_of(arena_string(&texts, query->text));
	pthread_mutex_unlock(&local->board.lock);

	obeying_apply(&local->obedience, &local->observation, &orders);
	codec_free(&orders_layout, &orders);
	arena_free(&texts);
}

/* It follows each `apply`, and needs no word from the engineer. */
static void explore(struct plane *plane, struct exploration exploration)
{
	struct plane *live = live_plane_as_plane(((struct local_plane *)plane)->obedience.live);
	live->explore(live, exploration);
}

void local_plane_init(struct local_plane *local, struct live_queries *queries)
{
	*local = (struct local_plane){
		.plane = { .observe = observe, .apply = apply, .explore = explore },
		.obedience = { .queries = queries, .warnings = &local->warnings },
	};
	board_init(&local->board);
	queries->forward = take_tally;
	queries->forward_context = &local->board;
	vec_for_each(query, &queries->all) {
		struct plan *twin = NULL;
		if (query_plan(query->plan->text, NULL, &twin, &(struct query_error){ 0 }))
			continue; /* it has been planned once before */
		queries_keep(&local->board, twin, query->label);
		vec_push(&local->first_queries, query->label.query);
	}
	obeying_note_installed(&local->obedience);
}

struct plane *local_plane_connect(struct local_plane *local, struct live_plane *live)
{
	local->obedience.live = live;
	return &local->plane;
}

void local_plane_report(struct local_plane *local, struct report *report)
{
	warnings_add_all(&report->warnings, &local->warnings);
	vec_for_each(id, &local->first_queries) {
		struct query_result rows = { 0 };
		if (board_read_query(&local->board, *id, &rows))
			vec_push(&report->queries, rows);
		else
			warnings_add(&report->warnings, "a --query was removed through the API");
	}
}

void local_plane_free(struct local_plane *local)
{
	board_free(&local->board);
	obedience_free(&local->obedience);
	warnings_free(&local->warnings);
	vec_free(&local->points);
	vec_free(&local->first_queries);
}
