#include "trace/events/clocks/timetable.h"

#include "base/units.h"
#include "trace/events/quantiles.h"

#define COLUMNS_MAX 256
#define MIN_REQUESTS 8      /* that a point or a machine must be seen in */
#define REPEATS_MIN 0.1     /* extra rows per request, for a second column */
#define ROUND_MIN_SHARE 0.9 /* of times that are whole multiples of the resolution */
#define COLUMN_NONE UINT32_MAX

/* Of a point or a machine. */
struct census {
	uint64_t name_hash;
	uint32_t index, requests, rows;
	const struct request_rows *last_seen;
};

struct placement {
	uint32_t first, last; /* columns */
};

struct column_notes {
	const struct run *run; /* of the row that stands for the current request; or NULL */
	const struct row *row;
	size_t count, starts, ends;
	number_list leads, runs;
};

static void count_row(struct census *census, const struct request_rows *request)
{
	census->requests += census->last_seen != request;
	census->last_seen = request;
	census->rows++;
}

static int compare_census(const void *left, const void *right)
{
	const struct census *a = left;
	const struct census *b = right;
	if (a->requests != b->requests)
		return COMPARE(b->requests, a->requests);
	return a->rows != b->rows ? COMPARE(b->rows, a->rows) : COMPARE(a->name_hash, b->name_hash);
}

/* Fills `clock_of`, from a machine to its clock. */
static void choose_clocks(struct timetable *table, const struct event_log *log,
                          const struct log_sample *sample, struct map *clock_of)
{
	VEC(struct census) machines = { 0 };
	struct map seen = { 0 };
	vec_for_each(request, &sample->requests) {
		vec_for_each(row, &request->rows) {
			uint32_t index = map_get_or_add(&seen, row->machine, 0, machines.count);
			if (index >= machines.count)
				vec_push(&machines,
				         (struct census){ log->machines.items[row->machine]->hash,
				                          .index = row->machine });
			count_row(&machines.items[index], request);
		}
	}
	vec_sort(&machines, compare_census);
	for (size_t i = 0; i < MIN(machines.count, CLOCKS_MAX); i++) {
		if (machines.items[i].requests < MIN_REQUESTS)
			break;
		map_set(clock_of, machines.items[i].index, 0, i);
		vec_push(&table->clocks, machines.items[i].index);
	}
	map_free(&seen);
	vec_free(&machines);
}

static uint32_t add_column(struct timetable *table, uint32_t task)
{
	if (table->columns.count == COLUMNS_MAX)
		return COLUMN_NONE;
	vec_push(&table->columns, (struct timetable_column){
					  task, .cells = NEW(struct cell, table->request_count) });
	return table->columns.count - 1;
}

/* Returns the columns of each point. */
static struct placement *choose_columns(struct timetable *table, const struct event_log *log,
                                        const struct log_sample *sample)
{
	struct census *points = NEW(struct census, log->points.count);
	struct placement *placements = NEW(struct placement, log->points.count);
	for (uint32_t i = 0; i < log->points.count; i++)
		points[i] = (struct census){ .name_hash = i, .index = i };
	vec_for_each(request, &sample->requests) {
		vec_for_each(row, &request->rows)
			count_row(&points[row->point], request);
	}
	array_sort(points, log->points.count, sizeof(*points), compare_census);
	for (const struct census *point = points; point < points + log->points.count; point++) {
		uint32_t task = log->points.items[point->index].task;
		bool is_common = point->requests >= MIN_REQUESTS;
		bool repeats = is_common && point->rows > (1 + REPEATS_MIN) * point->requests;
		placements[point->index].first = is_common ? add_column(table, task) : COLUMN_NONE;
		placements[point->index].last = repeats ? add_column(table, task) : COLUMN_NONE;
	}
	free(points);
	return placements;
}

static int64_t find_resolution_ns(const struct log_sample *sample)
{
	int64_t resolution_ns = 1;
	for (; resolution_ns < NS_PER_S; resolution_ns *= 10) {
		double balance = 0;
		vec_for_each(request, &sample->requests) {
			vec_for_each(run, &request->runs)
				balance += !(run->rows->time_ns % (10 * resolution_ns)) -
				           ROUND_MIN_SHARE;
		}
		if (balance <= 0)
			break;
	}
	return resolution_ns;
}

struct filling {
	struct timetable *table;
	const struct event_log *log;
	struct map clock_of;
	struct column_notes *notes;
};

/* Where several machines log a point, each request stands for one of them, chosen by lot. */
static bool replaces(const struct event_log *log, const struct row *row, const struct cell *cell,
                     size_t request, bool wants_last)
{
	if (!cell->is_present)
		return true;
	if (cell->machine != row->machine)
		return hash_pair(log->machines.items[row->machine]->hash, request) <
		       hash_pair(log->machines.items[cell->machine]->hash, request);
	return wants_last == (row->time_ns > cell->time_ns);
}

static void fill_cell(struct filling *filling, uint32_t column, size_t request,
                      const struct run *run, const struct row *row, bool wants_last)
{
	if (column == COLUMN_NONE || row->time_ns == EVENT_TIME_UNKNOWN)
		return;
	struct cell *cell = &filling->table->columns.items[column].cells[request];
	float lot = (float)(hash_pair(column, request) >> 40) * 0x1p-24F;
	if (!replaces(filling->log, row, cell, request, wants_last))
		return;
	filling->notes[column].run = run;
	filling->notes[column].row = row;
	*cell = (struct cell){ .time_ns = row->time_ns,
		               .blur_ns = lot * (float)filling->table->resolution_ns,
		               .machine = row->machine,
		               .clock = map_get(&filling->clock_of, row->machine, 0),
		               .is_present = true };
}

/* Only the row in the cell counts: in a loop, the first round may start a run, and no other. */
static void note_cell(struct column_notes *notes)
{
	const struct run *run = notes->run;
	const struct row *row = notes->row;
	if (!run)
		return;
	float lead_ns = row == run->rows ? -1 : (float)(row->time_ns - row[-1].time_ns);
	notes->count++;
	notes->starts += row == run->rows;
	notes->ends += row == run_last(run);
	vec_push(&notes->leads, lead_ns);
	vec_push(&notes->runs, (double)(run_last(run)->time_ns - run->rows->time_ns));
	notes->run = NULL;
}

static void describe_column(struct timetable_column *column, struct column_notes *notes)
{
	column->starts_run = 2 * notes->starts > notes->count;
	column->ends_run = 2 * notes->ends > notes->count;
	column->lead_ns = median_of(notes->leads.items, notes->leads.count);
	column->lead_spread_ns = spread_of(notes->leads.items, notes->leads.count);
	column->run_ns = median_of(notes->runs.items, notes->runs.count);
	vec_free(&notes->leads);
	vec_free(&notes->runs);
}

void timetable_build(struct timetable *table, const struct event_log *log,
                     const struct log_sample *sample)
{
	*table = (struct timetable){
		.request_count = sample->requests.count,
		.resolution_ns = find_resolution_ns(sample),
		.middle_ns = log->requests.items[log->requests.count / 2].start_ns,
	};
	struct placement *placements = choose_columns(table, log, sample);
	struct filling filling = { table, log,
		                   .notes = NEW(struct column_notes, table->columns.count) };
	choose_clocks(table, log, sample, &filling.clock_of);
	for (size_t i = 0; i < table->request_count; i++) {
		vec_for_each(run, &sample->requests.items[i].runs) {
			for (const struct row *row = run->rows; row <= run_last(run); row++) {
				fill_cell(&filling, placements[row->point].first, i, run, row,
				          false);
				fill_cell(&filling, placements[row->point].last, i, run, row, true);
			}
		}
		for (size_t column = 0; column < table->columns.count; column++)
			note_cell(&filling.notes[column]);
	}
	for (size_t i = 0; i < table->columns.count; i++)
		describe_column(&table->columns.items[i], &filling.notes[i]);
	map_free(&filling.clock_of);
	free(filling.notes);
	free(placements);
}

void timetable_free(struct timetable *table)
{
	vec_for_each(column, &table->columns)
		free(column->cells);
	vec_free(&table->columns);
	vec_free(&table->clocks);
}
