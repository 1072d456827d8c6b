/* Learns the ways of the log from a sample, and then rewrites each request as finished runs. */
#include "base/text.h"
#include "base/units.h"
#include "base/workers.h"
#include "trace/events/clocks/clocks.h"
#include "trace/events/mend.h"
#include "trace/events/vocabulary.h"

/* Fewer mended rows than this in the sample may be rare truths. */
#define CORRUPT_MIN_SEEN 3

enum remark {
	REMARK_REPEATED,
	REMARK_MENDED,
	REMARK_DROPPED,
	REMARK_ALONE,
	REMARK_COUNT
};

static const char *const remark_texts[REMARK_COUNT] = {
	[REMARK_REPEATED] = "left out for repeating another exactly",
	[REMARK_MENDED] = "with a corrupt timestamp, estimated from the task's other events",
	[REMARK_DROPPED] = "set aside for having no time that could be read or estimated",
	[REMARK_ALONE] = "in no segment, since the task logged nothing else in the request",
};

struct remark_tally {
	uint64_t count;
	const char *request; /* of the first */
	uint32_t point;
};

struct share {
	struct remark_tally remarks[REMARK_COUNT];
	struct clock_tally clocks;
	bool *has_step; /* see point_pair() */
};

struct settling {
	struct event_log *log;
	const struct clocks *clocks; /* may be NULL */
	struct habits habits;
	struct share *shares;
	size_t share_count;
};

static void note(struct remark_tally *tally, uint64_t count, const char *request, uint32_t point)
{
	if (!tally->count)
		*tally = (struct remark_tally){ 0, request, point };
	tally->count += count;
}

static bool is_alone_with_item(const struct run *run, const struct row *row)
{
	return row->item && (row == run->rows || row[-1].item != row->item) &&
	       (row == run_last(run) || row[1].item != row->item);
}

/* Of the segment that ends with the row. Where a run goes from item to item, the step between two
 * belongs to neither, unless one row is all that an item has. */
static uint32_t segment_item(const struct run *run, const struct row *row)
{
	if (row == run->rows || row->item == row[-1].item || is_alone_with_item(run, row))
		return row->item;
	return !row->item && is_alone_with_item(run, row - 1) ? row[-1].item : 0;
}

static int compare_runs(const void *left, const void *right)
{
	const struct run *a = left;
	const struct run *b = right;
	if (!a->count || !b->count)
		return COMPARE(b->count, a->count);
	int order = COMPARE(a->rows->time_ns, b->rows->time_ns);
	return order ? order : COMPARE(a->rows, b->rows);
}

static void rewrite(struct event_log *log, struct logged_request *request,
                    struct request_rows *rows, struct share *share)
{
	vec_sort(&rows->runs, compare_runs);
	row_chain_clear(&request->rows);
	vec_for_each(run, &rows->runs) {
		if (run->count == 1)
			note(&share->remarks[REMARK_ALONE], 1, request->id, run->rows->point);
		if (run->count && run == rows->runs.items)
			request->start_ns = run->rows->time_ns;
		for (size_t i = 0; i < run->count; i++) {
			struct row row = run->rows[i];
			row.batch = run - rows->runs.items + 1;
			row.item = segment_item(run, &run->rows[i]);
			row_chain_append(&log->store, &request->rows, &row);
			if (i)
				share->has_step[point_pair(log, run->rows[i - 1].point,
				                           row.point)] = true;
		}
	}
}

static void settle_share(void *context, size_t worker)
{
	const struct settling *settling = context;
	struct event_log *log = settling->log;
	struct share share = { .has_step = NEW(bool, point_pair_count(log)) };
	struct request_rows rows = { 0 };
	size_t end = log->requests.count * (worker + 1) / settling->share_count;
	for (size_t i = log->requests.count * worker / settling->share_count; i < end; i++) {
		struct logged_request *request = &log->requests.items[i];
		request_rows_load(&rows, log, i);
		if (settling->clocks)
			clocks_correct(settling->clocks, &rows, &share.clocks);
		struct mending mending = mend_request(&rows, &settling->habits);
		note(&share.remarks[REMARK_REPEATED], rows.repeat_count, request->id, POINT_NONE);
		note(&share.remarks[REMARK_MENDED], mending.mended, request->id, mending.point);
		note(&share.remarks[REMARK_DROPPED], mending.dropped, request->id, mending.point);
		rewrite(log, request, &rows, &share);
	}
	request_rows_free(&rows);
	settling->shares[worker] = share;
}

static void add_share(const struct event_log *log, struct share *sum, struct share *share)
{
	for (enum remark remark = 0; remark < REMARK_COUNT; remark++) {
		const struct remark_tally *tally = &share->remarks[remark];
		note(&sum->remarks[remark], tally->count, tally->request, tally->point);
	}
	clock_tally_add(&sum->clocks, &share->clocks);
	for (size_t i = 0; i < point_pair_count(log); i++)
		sum->has_step[i] |= share->has_step[i];
	free(share->has_step);
}

static struct share settle_requests(struct settling *settling)
{
	settling->share_count = workers_count();
	settling->shares = NEW(struct share, settling->share_count);
	workers_run(settling->share_count, settle_share, settling);
	struct share sum = settling->shares[0];
	for (size_t i = 1; i < settling->share_count; i++)
		add_share(settling->log, &sum, &settling->shares[i]);
	free(settling->shares);
	return sum;
}

static void name_kinds(struct event_log *log, const bool *has_step)
{
	struct buffer name = { 0 };
	log->kind_between = NEW(uint32_t, point_pair_count(log));
	vec_for_each(from, &log->points) {
		vec_for_each(to, &log->points) {
			size_t pair =
				point_pair(log, from - log->points.items, to - log->points.items);
			if (!has_step[pair])
				continue;
			buffer_clear(&name);
			buffer_printf(&name, "%s:%s->%s", from->task_name->text, from->name->text,
			              to->name->text);
			log->kind_between[pair] = log->kinds.count;
			vec_push(&log->kinds,
			         (struct activity_kind){ symbol_intern(buffer_slice(&name)),
			                                 from->task_name });
		}
	}
	buffer_free(&name);
}

static void warn(const struct event_log *log, enum remark remark, const struct remark_tally *tally,
                 struct warnings *warnings)
{
	if (!tally->count)
		return;
	struct buffer example = { 0 };
	if (tally->point != POINT_NONE)
		buffer_printf(&example, "\"%s\" of %s ", log->points.items[tally->point].name->text,
		              log->points.items[tally->point].task_name->text);
	warnings_add(warnings, "%s event%s %s; the first is %sin request %s",
	             count_text(tally->count).text, plural(tally->count), remark_texts[remark],
	             buffer_slice(&example).data, tally->request);
	buffer_free(&example);
}

static int compare_requests(const void *left, const void *right)
{
	const struct logged_request *a = left;
	const struct logged_request *b = right;
	return a->start_ns != b->start_ns ? COMPARE(a->start_ns, b->start_ns)
	                                  : strcmp(a->id, b->id);
}

static void learn_habits(struct settling *settling, struct log_sample *sample)
{
	habits_learn(&settling->habits, settling->log, sample);

	size_t mended = 0;
	vec_for_each(request, &sample->requests)
		mended += mend_request(request, &settling->habits).mended;
	settling->habits.has_corrupt_times = mended >= CORRUPT_MIN_SEEN;
}

void event_log_settle(struct event_log *log, struct skew *skew, struct warnings *warnings)
{
	map_free(&log->requests_by_id);
	map_free(&log->machines_by_name);
	map_free(&log->points_by_name);
	if (!log->requests.count)
		return;

	struct log_sample sample = { 0 };
	vec_sort(&log->requests, compare_requests);
	log_sample_choose(&sample, log);
	vocabulary_settle(log, &sample, warnings);
	log_sample_load(&sample, log);
	struct clocks *clocks =
		skew && log->machines.count > 1 ? clocks_estimate(log, &sample) : NULL;
	struct settling settling = { .log = log, .clocks = clocks };
	learn_habits(&settling, &sample);
	log_sample_free(&sample);

	struct share sum = settle_requests(&settling);
	vec_sort(&log->requests, compare_requests);
	name_kinds(log, sum.has_step);
	for (enum remark remark = 0; remark < REMARK_COUNT; remark++)
		warn(log, remark, &sum.remarks[remark], warnings);
	if (clocks)
		log->clock_error_ns = clocks_report(clocks, &sum.clocks, skew, warnings);

	free(sum.has_step);
	habits_free(&settling.habits);
	clocks_free(clocks);
}
