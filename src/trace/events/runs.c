#include "trace/events/runs.h"

#include "trace/events/quantiles.h"

#define INSERTION_MAX_ROWS 24
#define MIDDLE_MAX_ROWS 64

int rows_compare_places(const struct event_log *log, const struct row *a, const struct row *b)
{
	int order = a->batch != b->batch ? COMPARE(a->batch, b->batch)
	                                 : COMPARE(a->sequence, b->sequence);
	return log->is_newest_first ? -order : order;
}

/* Of two rows of one task. */
static int compare_runs(const struct event_log *log, const struct row *a, const struct row *b)
{
	if (a->machine != b->machine)
		return COMPARE(log->machines.items[a->machine]->hash,
		               log->machines.items[b->machine]->hash);
	if (a->item != b->item && log->tasks.items[log->points.items[a->point].task].splits_by_item)
		return COMPARE(a->item, b->item);
	return 0;
}

static int compare_rows(const void *left, const void *right, void *context)
{
	const struct event_log *log = context;
	const struct row *a = left;
	const struct row *b = right;
	int order = compare_runs(log, a, b);
	if (!order)
		order = COMPARE(a->time_ns, b->time_ns);
	if (!order)
		order = COMPARE(log->points.items[a->point].tie_rank,
		                log->points.items[b->point].tie_rank);
	return order ? order : rows_compare_places(log, a, b);
}

/* Most tasks have a few rows, which are in order already. */
static void sort_task(const struct event_log *log, struct row *rows, size_t count)
{
	if (count > INSERTION_MAX_ROWS) {
		qsort_r(rows, count, sizeof(*rows), compare_rows, (void *)log);
		return;
	}
	for (size_t i = 1; i < count; i++) {
		struct row row = rows[i];
		size_t at = i;
		for (; at && compare_rows(&rows[at - 1], &row, (void *)log) > 0; at--)
			rows[at] = rows[at - 1];
		rows[at] = row;
	}
}

static bool is_repeat(const struct row *a, const struct row *b)
{
	return a->time_ns == b->time_ns && a->point == b->point && a->machine == b->machine &&
	       a->item == b->item;
}

/* Appends one task's rows, which lie further on in the same array. */
static void add_task(struct request_rows *out, const struct event_log *log, struct row *rows,
                     size_t count)
{
	sort_task(log, rows, count);
	for (size_t i = 0; i < count; i++) {
		if (i && is_repeat(&rows[i - 1], &rows[i])) {
			out->repeat_count++;
			continue;
		}
		if (!i || compare_runs(log, &rows[i - 1], &rows[i]))
			vec_push(&out->runs, (struct run){ out->rows.items + out->rows.count, 0 });
		out->rows.items[out->rows.count++] = rows[i];
		vec_last(&out->runs)->count++;
	}
}

static void unpack(row_list *rows, const struct event_log *log, size_t request)
{
	rows->count = 0;
	struct row_cursor at = row_cursor_at(&log->store, &log->requests.items[request].rows);
	while (row_cursor_next(&at)) {
		struct row row = at.row;
		row.point = log->renumbered[row.point];
		if (row.point != POINT_NONE)
			vec_push(rows, row);
	}
}

void request_rows_load(struct request_rows *out, const struct event_log *log, size_t request)
{
	unpack(&out->rows, log, request);
	size_t count = out->rows.count;
	vec_reserve(&out->rows, 2 * count);
	struct row *by_task = out->rows.items + count;

	/* A counting sort, into the spare half of the array. */
	uint32_t ends[POINTS_MAX + 1];
	memset(ends, 0, (log->tasks.count + 1) * sizeof(*ends));
	vec_for_each(row, &out->rows)
		ends[log->points.items[row->point].task + 1]++;
	for (size_t task = 1; task < log->tasks.count; task++)
		ends[task] += ends[task - 1];
	vec_for_each(row, &out->rows)
		by_task[ends[log->points.items[row->point].task]++] = *row;

	out->rows.count = out->runs.count = out->repeat_count = 0;
	for (size_t task = 0, start = 0; task < log->tasks.count; start = ends[task++])
		add_task(out, log, by_task + start, ends[task] - start);
}

void request_rows_free(struct request_rows *request)
{
	vec_free(&request->rows);
	vec_free(&request->runs);
}

int64_t request_rows_middle_ns(const struct request_rows *request)
{
	double times[MIDDLE_MAX_ROWS];
	size_t count = 0;
	size_t step = request->rows.count / MIDDLE_MAX_ROWS + 1;
	for (size_t i = 0; i < request->rows.count; i += step) {
		if (request->rows.items[i].time_ns != EVENT_TIME_UNKNOWN)
			times[count++] = (double)request->rows.items[i].time_ns;
	}
	return (int64_t)median_of(times, count);
}
