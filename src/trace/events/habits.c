#include "trace/events/habits.h"

#include <math.h>

#include "trace/events/quantiles.h"

/* What happens less than once in so many times is taken for an accident. */
#define ACCIDENT_ODDS 100
#define ORDERLY_MIN_SHARE 0.9
#define OFFSETS_PER_POINT 64

static bool is_accident(uint32_t count, uint32_t chances)
{
	return chances >= ACCIDENT_ODDS && (uint64_t)count * ACCIDENT_ODDS <= chances;
}

bool habits_allow_step(const struct habits *habits, uint32_t from, uint32_t to)
{
	return !is_accident(habits->steps[point_pair(habits->log, from, to)].count,
	                    MIN(habits->points[from].count, habits->points[to].count));
}

bool habits_allow_run(const struct habits *habits, const struct run *run)
{
	uint32_t from = habits_edge(habits);
	for (size_t i = 0; i < run->count; from = run->rows[i++].point) {
		if (!habits_allow_step(habits, from, run->rows[i].point))
			return false;
	}
	return habits_allow_step(habits, from, habits_edge(habits));
}

bool habits_allow_outermost(const struct habits *habits, uint32_t point, bool at_end)
{
	const struct point_habit *habit = &habits->points[point];
	return !is_accident(at_end ? habit->last_count : habit->first_count, habit->count);
}

/* The geometric mean, which a rare wild time hardly moves. */
double habits_step_ns(const struct habits *habits, uint32_t from, uint32_t to)
{
	const struct step_habit *step = &habits->steps[point_pair(habits->log, from, to)];
	return step->timed_count ? exp((double)step->log_sum / step->timed_count) : 1;
}

static void note_run(struct habits *habits, const struct run *run)
{
	uint32_t edge = habits_edge(habits);
	habits->steps[point_pair(habits->log, edge, run->rows->point)].count++;
	habits->steps[point_pair(habits->log, run_last(run)->point, edge)].count++;
	habits->points[run->rows->point].count++;
	for (const struct row *row = run->rows; row < run_last(run); row++) {
		struct step_habit *step =
			&habits->steps[point_pair(habits->log, row[0].point, row[1].point)];
		step->count++;
		habits->points[row[1].point].count++;
		if (row->time_ns == EVENT_TIME_UNKNOWN)
			continue;
		step->timed_count++;
		step->log_sum += log1pf((float)(row[1].time_ns - row[0].time_ns));
	}
}

/* Returns the request's duration. */
static double note_request(struct habits *habits, const struct request_rows *request,
                           number_list *offsets)
{
	const struct row *first = request->rows.items;
	const struct row *last = first;
	int64_t middle_ns = request_rows_middle_ns(request);
	vec_for_each(row, &request->rows) {
		if (row->time_ns == EVENT_TIME_UNKNOWN)
			continue;
		if (row->time_ns < first->time_ns || first->time_ns == EVENT_TIME_UNKNOWN)
			first = row;
		last = row->time_ns >= last->time_ns ? row : last;
		if (offsets[row->point].count < OFFSETS_PER_POINT)
			vec_push(&offsets[row->point], (double)(row->time_ns - middle_ns));
	}
	habits->points[first->point].first_count++;
	habits->points[last->point].last_count++;
	vec_for_each(run, &request->runs)
		note_run(habits, run);
	return (double)(last->time_ns - first->time_ns);
}

static void find_orderly_tasks(struct habits *habits, const struct log_sample *sample)
{
	const struct event_log *log = habits->log;
	double *balances = NEW(double, log->tasks.count);
	vec_for_each(request, &sample->requests) {
		vec_for_each(run, &request->runs)
			balances[log->points.items[run->rows->point].task] +=
				habits_allow_run(habits, run) - ORDERLY_MIN_SHARE;
	}
	for (size_t task = 0; task < log->tasks.count; task++)
		habits->is_orderly[task] = balances[task] > 0;
	free(balances);
}

void habits_learn(struct habits *habits, const struct event_log *log,
                  const struct log_sample *sample)
{
	*habits = (struct habits){ .log = log,
		                   .points = NEW(struct point_habit, log->points.count + 1),
		                   .steps = NEW(struct step_habit, point_pair_count(log)),
		                   .is_orderly = NEW(bool, log->tasks.count) };
	habits->points[habits_edge(habits)].count = UINT32_MAX;

	number_list durations = { 0 };
	number_list *offsets = NEW(number_list, log->points.count);
	vec_for_each(request, &sample->requests) {
		if (request->rows.count)
			vec_push(&durations, note_request(habits, request, offsets));
	}
	habits->request_ns = fmax(median_of(durations.items, durations.count), 1);
	for (size_t i = 0; i < log->points.count; i++) {
		habits->points[i].offset_ns = median_of(offsets[i].items, offsets[i].count);
		vec_free(&offsets[i]);
	}
	free(offsets);
	vec_free(&durations);
	find_orderly_tasks(habits, sample);
}

void habits_free(struct habits *habits)
{
	free(habits->points);
	free(habits->steps);
	free(habits->is_orderly);
}
