#include "trace/events/mend.h"

#include <math.h>

#define RUN_MAX_ROWS 256
#define SEARCH_STEPS_PER_ROW 256
#define CORRUPT_MAX_PER_RUN 3
#define STRAYS_MAX 3

/* How many usual requests away from all the others an event must be, to be a stray: one that never
 * opens or closes a request, one in a log known to have corrupt times, and any. */
#define STRAY_INNER 3
#define STRAY_SUSPECT 10
#define STRAY_ANY 1e5

/* A run in another order, and which of its times are to be believed. */
struct draft {
	struct row rows[RUN_MAX_ROWS];
	bool is_trusted[RUN_MAX_ROWS];
	size_t count;
};

static int compare_places(const void *left, const void *right, void *log)
{
	return rows_compare_places(log, left, right);
}

static bool order_as_logged(struct draft *draft, const struct run *run, const struct habits *habits)
{
	memcpy(draft->rows, run->rows, run->count * sizeof(*run->rows));
	qsort_r(draft->rows, run->count, sizeof(*run->rows), compare_places, (void *)habits->log);
	return habits_allow_run(habits, &(struct run){ draft->rows, run->count });
}

/* A depth-first search for an order of usual steps, which tries the earliest rows first. */
static bool order_as_usual(struct draft *draft, const struct run *run, const struct habits *habits)
{
	size_t chosen[RUN_MAX_ROWS];
	bool is_taken[RUN_MAX_ROWS] = { 0 };
	size_t depth = 0;
	size_t next = 0;
	for (size_t step = 0; step < SEARCH_STEPS_PER_ROW * run->count; step++) {
		uint32_t from = depth ? draft->rows[depth - 1].point : habits_edge(habits);
		if (depth == run->count && habits_allow_step(habits, from, habits_edge(habits)))
			return true;
		while (next < run->count &&
		       (is_taken[next] || !habits_allow_step(habits, from, run->rows[next].point)))
			next++;
		if (next < run->count) {
			is_taken[next] = true;
			draft->rows[depth] = run->rows[next];
			chosen[depth++] = next;
			next = 0;
		} else if (depth) {
			is_taken[chosen[--depth]] = false;
			next = chosen[depth] + 1;
		} else {
			break;
		}
	}
	return false;
}

/* Between 1 and 2: more rows outweigh fewer, and among as many, those in their usual place win. */
static double credit_of(const struct row *row, const struct habits *habits, int64_t middle_ns)
{
	double off_ns =
		fabs((double)(row->time_ns - middle_ns) - habits->points[row->point].offset_ns);
	return 1 + habits->request_ns / (habits->request_ns + off_ns);
}

/* Trusts the most credible of the sequences whose times never go back. Returns its length. */
static size_t choose_trusted(struct draft *draft, const struct habits *habits, int64_t middle_ns)
{
	/* Of the best sequence that ends at a row, counted from 1. */
	double credits[RUN_MAX_ROWS + 1] = { 0 };
	size_t before[RUN_MAX_ROWS + 1] = { 0 };
	size_t best = 0;
	for (size_t i = 1; i <= draft->count; i++) {
		const struct row *row = &draft->rows[i - 1];
		draft->is_trusted[i - 1] = false;
		if (row->time_ns == EVENT_TIME_UNKNOWN)
			continue;
		for (size_t j = 1; j < i; j++) {
			if (draft->rows[j - 1].time_ns <= row->time_ns &&
			    credits[j] > credits[before[i]])
				before[i] = j;
		}
		credits[i] = credits[before[i]] + credit_of(row, habits, middle_ns);
		best = credits[i] > credits[best] ? i : best;
	}
	size_t length = 0;
	for (size_t i = best; i; i = before[i], length++)
		draft->is_trusted[i - 1] = true;
	return length;
}

static double usual_ns(const struct habits *habits, const struct row *from, const struct row *to)
{
	double sum_ns = 0;
	for (; from < to; from++)
		sum_ns += habits_step_ns(habits, from[0].point, from[1].point);
	return sum_ns;
}

/* From the trusted rows on either side, of which one may be NULL. */
static void estimate_time(struct row *row, const struct row *before, const struct row *after,
                          const struct habits *habits)
{
	const struct row *base = before ? before : after;
	double step_ns = before ? usual_ns(habits, before, row) : -usual_ns(habits, row, after);
	if (before && after)
		step_ns *= (double)(after->time_ns - before->time_ns) /
		           usual_ns(habits, before, after);
	row->time_ns = time_shifted(base->time_ns, step_ns);
}

static void estimate_times(struct draft *draft, const struct habits *habits, struct mending *tally)
{
	const struct row *before = NULL;
	for (size_t i = 0; i < draft->count; i++) {
		if (draft->is_trusted[i]) {
			before = &draft->rows[i];
			continue;
		}
		const bool *next = memchr(&draft->is_trusted[i], true, draft->count - i);
		const struct row *after = next ? &draft->rows[next - draft->is_trusted] : NULL;
		if (before || after)
			estimate_time(&draft->rows[i], before, after, habits);
		tally->mended++;
		tally->point = draft->rows[i].point;
	}
}

static void mend_order(struct run *run, const struct request_rows *request,
                       const struct habits *habits, struct mending *tally)
{
	struct draft draft;
	draft.count = run->count;
	if (!order_as_logged(&draft, run, habits) && !order_as_usual(&draft, run, habits))
		return;
	size_t trusted = choose_trusted(&draft, habits, request_rows_middle_ns(request));
	if (!trusted || run->count - trusted > CORRUPT_MAX_PER_RUN)
		return;
	estimate_times(&draft, habits, tally);
	memcpy(run->rows, draft.rows, run->count * sizeof(*run->rows));
}

static void mend_run(struct run *run, const struct request_rows *request,
                     const struct habits *habits, struct mending *tally)
{
	bool is_orderly = habits->is_orderly[habits->log->points.items[run->rows->point].task];
	bool lacks_time = run->rows->time_ns == EVENT_TIME_UNKNOWN;
	if (run->count <= RUN_MAX_ROWS &&
	    (lacks_time || (is_orderly && !habits_allow_run(habits, run))))
		mend_order(run, request, habits, tally);

	for (; run->count && run->rows->time_ns == EVENT_TIME_UNKNOWN; run->rows++, run->count--) {
		tally->dropped++;
		tally->point = run->rows->point;
	}
}

static struct row *outer_row(const struct run *run, bool at_end, size_t depth)
{
	return at_end ? run_last(run) - depth : run->rows + depth;
}

/* How far out a row lies, towards the request's end or its start. */
static double reach_ns(const struct run *run, bool at_end, size_t depth)
{
	if (depth >= run->count)
		return -INFINITY;
	return (double)outer_row(run, at_end, depth)->time_ns * (at_end ? 1 : -1);
}

/* Returns the run that reaches furthest, and how far the others do. */
static struct run *find_outermost(const struct request_rows *request, bool at_end, double *rest_ns)
{
	struct run *found = NULL;
	double furthest_ns = -INFINITY;
	*rest_ns = -INFINITY;
	vec_for_each(run, &request->runs) {
		double reach = reach_ns(run, at_end, 0);
		*rest_ns = MAX(*rest_ns, MIN(reach, furthest_ns));
		found = reach > furthest_ns ? run : found;
		furthest_ns = MAX(furthest_ns, reach);
	}
	return found;
}

/* Of the step from a row to its neighbour further in. */
static double inward_ns(const struct habits *habits, const struct row *row, bool at_end)
{
	return at_end ? usual_ns(habits, row - 1, row) : usual_ns(habits, row, row + 1);
}

static bool is_stray(const struct run *run, bool at_end, size_t depth, double rest_ns,
                     const struct habits *habits)
{
	if (depth + 1 >= run->count)
		return false;
	double gap_ns =
		reach_ns(run, at_end, depth) - fmax(reach_ns(run, at_end, depth + 1), rest_ns);
	if (gap_ns < STRAY_INNER * habits->request_ns)
		return false;

	const struct row *row = outer_row(run, at_end, depth);
	double limit = STRAY_ANY;
	if (habits->has_corrupt_times)
		limit = habits_allow_outermost(habits, row->point, at_end) ? STRAY_SUSPECT
		                                                           : STRAY_INNER;
	return gap_ns >= limit * fmax(habits->request_ns, inward_ns(habits, row, at_end));
}

static bool mend_strays(struct request_rows *request, bool at_end, const struct habits *habits,
                        struct mending *tally)
{
	double rest_ns = 0;
	struct run *run = find_outermost(request, at_end, &rest_ns);
	size_t count = 0;
	while (run && is_stray(run, at_end, count, rest_ns, habits))
		count++;
	for (size_t depth = count; depth--;) {
		struct row *row = outer_row(run, at_end, depth);
		row->time_ns = time_shifted(outer_row(run, at_end, depth + 1)->time_ns,
		                            inward_ns(habits, row, at_end) * (at_end ? 1 : -1));
		tally->mended++;
		tally->point = row->point;
	}
	return count;
}

struct mending mend_request(struct request_rows *request, const struct habits *habits)
{
	struct mending tally = { 0 };
	vec_for_each(run, &request->runs)
		mend_run(run, request, habits, &tally);
	for (int i = 0; i < STRAYS_MAX; i++) {
		if (!mend_strays(request, false, habits, &tally) &&
		    !mend_strays(request, true, habits, &tally))
			break;
	}
	return tally;
}
