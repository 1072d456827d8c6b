#include "fleet/board/switches.h"

#include "base/units.h"
#include "wire/sampling.h"

#define INHERITANCE_NS (300 * NS_PER_S)
#define CALLERS_KEPT 32
#define CHOICES_MAX 1024

static struct named_point name_of(const struct point *point, uint8_t sample_shift)
{
	return (struct named_point){ point->kind, point->service, point->name, sample_shift };
}

bool switches_same_point(struct named_point a, struct named_point b)
{
	return a.kind == b.kind && a.service == b.service && a.name == b.name;
}

static uint32_t index_of(const struct board *board, struct named_point point)
{
	return map_get(&board->points_by_name, point.service->hash + point.kind, point.name->hash);
}

uint32_t switches_list_point(struct board *board, const struct point *point)
{
	uint32_t index = map_get_or_add(&board->points_by_name, point->service->hash + point->kind,
	                                point->name->hash, board->points.count);
	if (index == board->points.count) {
		vec_push(&board->points, *point);
		vec_push(&board->gates, 0);
	}
	struct point *known = &board->points.items[index];
	/* What one host's kernel lacks, another's may have. */
	known->is_withdrawn =
		point->kind != POINT_KERNEL && (known->is_withdrawn || point->is_withdrawn);
	known->records_per_s =
		point->records_per_s > 0 ? point->records_per_s : known->records_per_s;
	return index;
}

enum point_choice switches_choice_of(const struct board *board, struct named_point point)
{
	vec_for_each(chosen, &board->choices) {
		if (switches_same_point(chosen->point, point))
			return chosen->choice;
	}
	return POINT_AUTOMATIC;
}

void switches_copy_points(const struct board *board, point_list *out)
{
	out->count = 0;
	vec_for_each(point, &board->points)
		vec_push(out, *point);
	vec_for_each(chosen, &board->choices) {
		uint32_t index = index_of(board, chosen->point);
		if (chosen->choice == POINT_KEPT_OFF && index < out->count)
			out->items[index].is_withdrawn = true;
	}
}

/* Of two that want a point, the denser sample counts. */
static void enable(struct board *board, struct named_point point)
{
	if (switches_choice_of(board, point) == POINT_KEPT_OFF)
		return;
	vec_for_each(known, &board->enabled) {
		if (switches_same_point(*known, point)) {
			known->sample_shift = MIN(known->sample_shift, point.sample_shift);
			return;
		}
	}
	vec_push(&board->enabled, point);
}

static void list_enabled(struct board *board)
{
	board->enabled.count = 0;
	for (size_t i = 0; i < board->gates.count; i++) {
		if (board->gates.items[i])
			enable(board, name_of(&board->points.items[i], board->gates.items[i] - 1));
	}
	vec_for_each(point, &board->inherited)
		enable(board, *point);
	vec_for_each(chosen, &board->choices)
		enable(board, chosen->point);
	board->revision++;
	board->changes++;
}

static bool has_concluded(const struct decisions *decisions)
{
	for (size_t i = 0; i < decisions->step_count; i++) {
		if (decisions->steps[i].action == STEP_CONCLUDE)
			return true;
	}
	return false;
}

static void follow_exploration(struct board *board, struct exploration exploration, int64_t now_ns)
{
	board->scout_after_ns = exploration.scout_after_ns;
	for (size_t i = 0; i < exploration.caller_count; i++) {
		const struct point *caller = &board->points.items[exploration.callers[i]];
		/* By the clock, so that they go on counting up after a restart. */
		uint64_t last = board->callers.count ? vec_last(&board->callers)->number : 0;
		vec_push(&board->callers, (struct wanted_callees){ MAX((uint64_t)now_ns, last + 1),
		                                                   caller->service, caller->name });
	}
	vec_remove_first(&board->callers,
	                 board->callers.count - MIN(board->callers.count, CALLERS_KEPT));
}

void switches_follow(struct board *board, const struct decisions *decisions, int64_t now_ns)
{
	for (size_t i = 0; i < decisions->switch_count; i++) {
		struct point_switch change = decisions->switches[i];
		board->gates.items[change.point] = wire_gate(change.on, change.sample_shift);
	}
	bool ends_inheritance = board->inherited.count &&
	                        (now_ns > board->inherited_until_ns || has_concluded(decisions));
	if (ends_inheritance)
		board->inherited.count = 0;
	if (ends_inheritance || decisions->switch_count)
		list_enabled(board);
	follow_exploration(board, decisions->exploration, now_ns);
}

void switches_inherit(struct board *board, int64_t now_ns)
{
	board->inherited.count = 0;
	vec_for_each(point, &board->enabled) {
		if (named_point_is_whole(*point) &&
		    switches_choice_of(board, *point) == POINT_AUTOMATIC)
			vec_push(&board->inherited, *point);
	}
	board->inherited_until_ns = now_ns + INHERITANCE_NS;
	vec_for_each(gate, &board->gates)
		*gate = 0;
	list_enabled(board);
}

static int choose(struct board *board, struct named_point point, enum point_choice choice,
                  struct error *err)
{
	uint32_t index = index_of(board, point);
	if (choice == POINT_KEPT_OFF && index != MAP_MISSING && board->points.items[index].skeleton)
		return error_set(err, -EINVAL, "%s is part of the skeleton, which is always on",
		                 point.name->text);
	size_t kept = 0;
	vec_for_each(chosen, &board->choices) {
		if (!switches_same_point(chosen->point, point))
			board->choices.items[kept++] = *chosen;
	}
	board->choices.count = kept;
	if (kept == CHOICES_MAX)
		return error_set(err, -E2BIG, "at most %d points can be kept on or off",
		                 CHOICES_MAX);
	if (choice != POINT_AUTOMATIC)
		vec_push(&board->choices, (struct chosen_point){ point, choice });
	list_enabled(board);
	return 0;
}

int board_choose_point(struct board *board, struct named_point point, enum point_choice choice,
                       struct error *err)
{
	pthread_mutex_lock(&board->lock);
	int rc = board_check_open(board, err) ?: choose(board, point, choice, err);
	pthread_mutex_unlock(&board->lock);
	return rc;
}
