#include "trace/events/sample.h"

#define BURSTS 32
#define BURST_REQUESTS 128
#define BURST_MAX_ROWS 32768
/* Rows are in an order if at most this share of neighbours are not. */
#define DISORDER_MAX 0.1
#define INTERLEAVED_MAX 0.05

static size_t count_rows(const struct event_log *log, size_t request)
{
	struct row_cursor at = row_cursor_at(&log->store, &log->requests.items[request].rows);
	size_t count = 0;
	while (row_cursor_next(&at))
		count++;
	return count;
}

void log_sample_choose(struct log_sample *sample, const struct event_log *log)
{
	for (size_t burst = 0; burst < BURSTS; burst++) {
		size_t start = log->requests.count * burst / BURSTS;
		size_t end =
			MIN(log->requests.count * (burst + 1) / BURSTS, start + BURST_REQUESTS);
		for (size_t i = start, rows = 0; i < end && rows < BURST_MAX_ROWS; i++) {
			rows += count_rows(log, i);
			vec_push(&sample->indices, i);
			vec_push(&sample->requests, (struct request_rows){ 0 });
		}
	}
}

static void load(struct log_sample *sample, const struct event_log *log)
{
	for (size_t i = 0; i < sample->requests.count; i++)
		request_rows_load(&sample->requests.items[i], log, sample->indices.items[i]);
}

struct item_use {
	size_t runs;        /* that have items */
	size_t mixed;       /* those that also have rows without, or only one row for each item */
	size_t interleaved; /* those that come back to an item */
};

static void note_items(struct item_use *use, const struct run *run, struct map *seen)
{
	size_t with_item = 0;
	bool comes_back = false;
	uint32_t current = 0;
	map_clear(seen);
	for (uint32_t i = 0; i < run->count; i++) {
		uint32_t item = run->rows[i].item;
		with_item += item != 0;
		if (!item || item == current)
			continue;
		comes_back |= map_get_or_add(seen, item, 0, i) != i;
		current = item;
	}
	use->runs += with_item > 0;
	use->mixed += with_item && (with_item < run->count || seen->count == with_item);
	use->interleaved += comes_back;
}

/* A task that also logs between its items, and takes them one at a time, is a single thread of
 * events. So is one that logs once for each item, or it would have no segments. */
static void learn_items(const struct log_sample *sample, struct event_log *log)
{
	struct item_use *uses = NEW(struct item_use, log->tasks.count);
	struct map seen = { 0 };
	vec_for_each(request, &sample->requests) {
		vec_for_each(run, &request->runs)
			note_items(&uses[log->points.items[run->rows->point].task], run, &seen);
	}
	for (size_t i = 0; i < log->tasks.count; i++)
		log->tasks.items[i].splits_by_item =
			2 * uses[i].mixed <= uses[i].runs ||
			(double)uses[i].interleaved > INTERLEAVED_MAX * (double)uses[i].runs;
	map_free(&seen);
	free(uses);
}

/* Each point's mean position in its runs. */
static void learn_tie_ranks(const struct log_sample *sample, struct event_log *log)
{
	uint32_t *counts = NEW(uint32_t, log->points.count);
	vec_for_each(request, &sample->requests) {
		vec_for_each(run, &request->runs) {
			for (size_t i = 0; i < run->count; i++) {
				uint32_t point = run->rows[i].point;
				float *rank = &log->points.items[point].tie_rank;
				float position = ((float)i + 0.5F) / (float)run->count;
				*rank += (position - *rank) / (float)++counts[point];
			}
		}
	}
	free(counts);
}

static void learn_order(const struct log_sample *sample, struct event_log *log)
{
	double steps = 0;
	double backward = 0;
	vec_for_each(request, &sample->requests) {
		vec_for_each(run, &request->runs) {
			for (const struct row *row = run->rows; row < run_last(run); row++) {
				bool is_step = row[0].time_ns < row[1].time_ns;
				steps += is_step;
				backward += is_step && rows_compare_places(log, row, row + 1) > 0;
			}
		}
	}
	log->is_newest_first = backward > (1 - DISORDER_MAX) * steps;
	if (!log->is_newest_first && backward > DISORDER_MAX * steps)
		learn_tie_ranks(sample, log);
}

void log_sample_load(struct log_sample *sample, struct event_log *log)
{
	load(sample, log);
	learn_items(sample, log);
	load(sample, log);
	learn_order(sample, log);
	load(sample, log);
}

void log_sample_free(struct log_sample *sample)
{
	vec_for_each(request, &sample->requests)
		request_rows_free(request);
	vec_free(&sample->requests);
	vec_free(&sample->indices);
}
