#include "analysis/model/timing.h"

#include <math.h>

/* Thirty years. Sums of many changed lengths stay below it too, and so cannot overflow. */
#define LENGTH_MAX_NS 1e18

static int64_t changed_ns(const struct change *change, int64_t length_ns)
{
	if (!change->segment)
		return length_ns;
	double ns = (double)length_ns * change->factor + (double)change->added_ns;
	return llround(fmin(fmax(ns, 0), LENGTH_MAX_NS));
}

/* NULL for a parent. */
static const struct schedule_step *work_of(const struct schedule *schedule, uint32_t member)
{
	schedule_for_each_step(step, schedule, moment_of_start(member)) {
		if (step->kind == STEP_WORK)
			return step;
	}
	return NULL;
}

/* A parent has no step of work, so a change applies to all the time since its start. */
static void change_parent(struct schedule *schedule, uint32_t moment, const struct change *changes)
{
	struct moment *moments = schedule->moments.items;
	if (moment <= MOMENT_LAST)
		return;
	uint32_t member = (moment - moment_of_start(0)) / 2;
	if (moment != moment_of_end(member) || work_of(schedule, member))
		return;
	int64_t start_ns = moments[moment_of_start(member)].earliest_ns;
	moments[moment].earliest_ns =
		start_ns + changed_ns(&changes[schedule_kind(schedule, member)],
	                              moments[moment].earliest_ns - start_ns);
}

static void find_earliest(struct schedule *schedule, const struct change *changes)
{
	struct moment *moments = schedule->moments.items;
	vec_for_each(moment, &schedule->moments)
		moment->earliest_ns = INT64_MIN;
	moments[MOMENT_FIRST].earliest_ns = 0;
	vec_for_each(moment, &schedule->order) {
		if (changes) {
			change_parent(schedule, *moment, changes);
			moments[*moment].earliest_ns =
				MIN(moments[*moment].earliest_ns, (int64_t)LENGTH_MAX_NS);
		}
		schedule_for_each_step(step, schedule, *moment) {
			int64_t length_ns = step->length_ns;
			if (changes && step->kind == STEP_WORK && step->owner != MODEL_NONE)
				length_ns = changed_ns(
					&changes[schedule_kind(schedule, step->owner)], length_ns);
			moments[step->to].earliest_ns =
				MAX(moments[step->to].earliest_ns,
			            moments[*moment].earliest_ns + length_ns);
		}
	}
}

void timing_find_slack(struct schedule *schedule)
{
	struct moment *moments = schedule->moments.items;
	find_earliest(schedule, NULL);
	for (size_t i = schedule->order.count; i-- > 0;) {
		uint32_t moment = schedule->order.items[i];
		int64_t latest_ns =
			moment == MOMENT_LAST ? moments[moment].earliest_ns : SLACK_ENDLESS;
		schedule_for_each_step(step, schedule, moment) {
			if (moments[step->to].latest_ns != SLACK_ENDLESS)
				latest_ns = MIN(latest_ns,
				                moments[step->to].latest_ns - step->length_ns);
		}
		moments[moment].latest_ns = latest_ns;
	}
}

int64_t timing_slack_ns(const struct schedule *schedule, uint32_t member)
{
	const struct moment *start = &schedule->moments.items[moment_of_start(member)];
	const struct moment *end = &schedule->moments.items[moment_of_end(member)];
	if (end->latest_ns == SLACK_ENDLESS)
		return SLACK_ENDLESS;
	const struct schedule_step *work = work_of(schedule, member);
	return end->latest_ns - (work ? start->earliest_ns + work->length_ns : end->earliest_ns);
}

int64_t timing_predict_ns(struct schedule *schedule, const struct change *changes)
{
	find_earliest(schedule, changes);
	return schedule->moments.items[MOMENT_LAST].earliest_ns;
}
