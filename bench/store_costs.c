/* The embedded store's unit costs, beside a plain table with a row for each span.
 *
 * Usage: store_costs [SPANS [SPANS_PER_BATCH [SPANS_PER_TRACE]]]
 * It works in a folder under TMPDIR. The run fails unless every read finds what was written. */
#include <err.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/workers.h"
#include "store/embedded/sql.h"
#include "store/store.h"
#include "store_traffic.h"

#define SPANS_PER_MAINTENANCE 1000000
#define SPANS_PER_FOLLOW 20000
#define BASELINE_SPANS 200000
#define QUERY_ROUNDS 9
#define SENDER_COUNT 8

static struct error error;
static struct store *store;
static size_t span_count = 10000000, batch_spans = 512, trace_spans = 5;

struct cost {
	int64_t cpu_ns, wall_ns;
};

#define CHECKED(call) ((call) ? errx(1, "%s", error.message) : (void)0)

#define TIMED(cost, call)                                                                          \
	do {                                                                                       \
		(cost).cpu_ns -= thread_cpu_ns();                                                  \
		(cost).wall_ns -= monotonic_ns();                                                  \
		CHECKED(call);                                                                     \
		(cost).cpu_ns += thread_cpu_ns();                                                  \
		(cost).wall_ns += monotonic_ns();                                                  \
	} while (0)

static double per_span(int64_t total, size_t count)
{
	return (double)total / (double)count;
}

static void print_cost(const char *what, struct cost cost, size_t count)
{
	printf("%-28s %6.0f ns of CPU and %6.0f ns in all, a span\n", what,
	       per_span(cost.cpu_ns, count), per_span(cost.wall_ns, count));
}

static void print_sizes(const char *when)
{
	struct store_usage usage;
	struct rusage self;
	CHECKED(store_usage(store, &usage, &error));
	getrusage(RUSAGE_SELF, &self);
	printf("%-28s %6.1f bytes a span on disk; peak memory %ld MiB\n", when,
	       per_span((int64_t)usage.bytes, usage.spans), self.ru_maxrss / 1024);
}

struct pipeline {
	struct store_cursor cursor;
	size_t followed;
	struct cost adding, following, putting, maintaining;
};

static void follow_and_put_rows(struct pipeline *pipeline)
{
	struct span_batch batch = { 0 };
	struct request_rows requests = { 0 };
	TIMED(pipeline->following, store_follow(store, &pipeline->cursor, (struct store_share){ 0 },
	                                        SIZE_MAX, &batch, &error));
	vec_for_each(span, &batch.spans) {
		if (!span->parent_id)
			vec_push(&requests.rows, traffic_row(span, trace_spans));
	}
	TIMED(pipeline->putting,
	      store_put_requests(store, requests.rows.items, requests.rows.count, &error));
	pipeline->followed += batch.spans.count;
	vec_free(&requests.rows);
	span_batch_free(&batch);
}

static struct cost measure_writing(void)
{
	struct pipeline pipeline = { 0 };
	for (size_t added = 0; added < span_count;) {
		struct span_batch batch =
			traffic_spans(added, MIN(batch_spans, span_count - added), trace_spans);
		TIMED(pipeline.adding,
		      store_add_spans(store, batch.spans.items, batch.spans.count, &error));
		added += batch.spans.count;
		span_batch_free(&batch);
		if (added - pipeline.followed >= SPANS_PER_FOLLOW || added == span_count)
			follow_and_put_rows(&pipeline);
		if (added % SPANS_PER_MAINTENANCE < batch_spans || added == span_count)
			TIMED(pipeline.maintaining,
			      store_maintain(store, (struct store_retention){ 0 }, &error));
		if (added >= span_count / 4 && added < span_count / 4 + batch_spans)
			print_sizes("after a quarter");
	}
	if (pipeline.followed != span_count)
		errx(1, "followed %zu spans of %zu", pipeline.followed, span_count);
	print_sizes("at the end");
	print_cost("adding", pipeline.adding, span_count);
	print_cost("following", pipeline.following, span_count);
	print_cost("request rows", pipeline.putting, span_count);
	print_cost("maintenance", pipeline.maintaining, span_count);
	return pipeline.adding;
}

/* Each query returns how much it found. */

static size_t look_up(int round)
{
	struct trace_id id = traffic_trace_id(span_count / trace_spans / QUERY_ROUNDS * round);
	struct span_batch batch = { 0 };
	CHECKED(store_get_traces(store, &id, 1, (struct store_caps){ 0 }, &batch, NULL, &error));
	size_t found = batch.spans.count;
	span_batch_free(&batch);
	return found;
}

static size_t search(struct request_filter filter, enum request_order order)
{
	struct request_rows found = { 0 };
	CHECKED(store_find_requests(store, &(struct request_search){ filter, order, 0, 50 }, &found,
	                            &error));
	size_t count = found.rows.count;
	vec_free(&found.rows);
	return count;
}

static size_t find_newest(int round)
{
	return search((struct request_filter){ .group = traffic_route(round)->text }, ORDER_NEWEST);
}

static size_t find_slowest(int round)
{
	return search((struct request_filter){ .group = traffic_route(round)->text },
	              ORDER_SLOWEST);
}

/* The worst case: any block could hold a match, and none does. */
static size_t find_nothing(int round)
{
	struct request_filter filter = { .min_duration_ns = 5 * NS_PER_MS + round,
		                         .outcome = OUTCOME_FAILED };
	filter.max_duration_ns = filter.min_duration_ns;
	return search(filter, ORDER_SLOWEST);
}

static size_t summarize(int round)
{
	(void)round;
	struct group_summaries summaries = { 0 };
	CHECKED(store_summarize(store, &(struct summary_request){ 0 }, &summaries, &error));
	size_t count = 0;
	vec_for_each(group, &summaries.groups)
		count += group->count;
	group_summaries_free(&summaries);
	return count;
}

static void measure_query(const char *what, size_t (*query)(int round), size_t expected)
{
	struct cost cost = { -thread_cpu_ns(), -monotonic_ns() };
	for (int round = 0; round < QUERY_ROUNDS; round++) {
		if (query(round) != expected)
			errx(1, "%s: did not find %zu", what, expected);
	}
	double scale = 1.0 / QUERY_ROUNDS / NS_PER_MS;
	printf("%-28s %6.1f ms of CPU and %6.1f ms in all\n", what,
	       (double)(cost.cpu_ns + thread_cpu_ns()) * scale,
	       (double)(cost.wall_ns + monotonic_ns()) * scale);
}

static size_t batches_per_sender(void)
{
	return span_count / 5 / SENDER_COUNT / batch_spans + 1;
}

static void send_batches(void *context, size_t sender)
{
	int64_t *cpu_ns = context;
	struct error err;
	struct span_batch batch =
		traffic_spans(span_count + sender * batch_spans, batch_spans, trace_spans);
	cpu_ns[sender] = -thread_cpu_ns();
	for (size_t i = 0; i < batches_per_sender(); i++) {
		if (store_add_spans(store, batch.spans.items, batch.spans.count, &err))
			errx(1, "%s", err.message);
	}
	cpu_ns[sender] += thread_cpu_ns();
	span_batch_free(&batch);
}

static void measure_shared_commits(void)
{
	int64_t cpu_ns[SENDER_COUNT];
	struct cost cost = { .wall_ns = -monotonic_ns() };
	workers_run(SENDER_COUNT, send_batches, cpu_ns);
	cost.wall_ns += monotonic_ns();
	for (size_t i = 0; i < SENDER_COUNT; i++)
		cost.cpu_ns += cpu_ns[i];
	print_cost("adding, from 8 threads", cost,
	           batch_spans * SENDER_COUNT * batches_per_sender());
}

static int insert_plainly(sqlite3 *plain, const struct span_batch *batch)
{
	CHECKED(sql_run(plain, &error, "BEGIN"));
	struct statement insert =
		sql_prepare(plain, "INSERT INTO spans VALUES (?, ?, ?, ?, ?, ?, ?)");
	struct buffer values = { 0 };
	vec_for_each(span, &batch->spans) {
		buffer_clear(&values);
		for (uint32_t i = 0; i < span->attributes.count; i++)
			attribute_format(&span->attributes.items[i], &values);
		sql_restart(&insert, (int64_t)span->id);
		sqlite3_bind_int64(insert.prepared, 2, (int64_t)span->parent_id);
		sqlite3_bind_int64(insert.prepared, 3, span->start_ns);
		sqlite3_bind_int64(insert.prepared, 4, span_duration_ns(span));
		sqlite3_bind_blob(insert.prepared, 5, &span->trace, sizeof(span->trace),
		                  SQLITE_STATIC);
		sqlite3_bind_text(insert.prepared, 6, span->name->text, -1, SQLITE_STATIC);
		sqlite3_bind_text(insert.prepared, 7, values.data, -1, SQLITE_STATIC);
		sql_next(&insert);
	}
	buffer_free(&values);
	CHECKED(sql_close(&insert, &error));
	return sql_run(plain, &error, "COMMIT");
}

static void measure_baseline(struct cost adding)
{
	sqlite3 *plain = NULL;
	int status = sqlite3_open("plain.sqlite", &plain);
	CHECKED(sql_check(plain, status, &error));
	CHECKED(sql_run(plain, &error,
	                "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;"
	                "CREATE TABLE spans (id, parent, start, duration, trace, name, attributes);"
	                "CREATE INDEX by_trace ON spans (trace)"));
	struct cost cost = { 0 };
	size_t added = 0;
	for (; added < MIN(span_count, BASELINE_SPANS); added += batch_spans) {
		struct span_batch batch = traffic_spans(added, batch_spans, trace_spans);
		TIMED(cost, insert_plainly(plain, &batch));
		span_batch_free(&batch);
	}
	int64_t bytes = 0;
	CHECKED(sql_get(plain, &bytes, &error,
	                "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"));
	sqlite3_close(plain);
	print_cost("baseline: a row a span", cost, added);
	printf("%-28s %6.1f bytes a span, and %.1f times the CPU of adding\n", "",
	       per_span(bytes, added),
	       per_span(cost.cpu_ns, added) / per_span(adding.cpu_ns, span_count));
}

int main(int argc, char **argv)
{
	size_t *settings[] = { &span_count, &batch_spans, &trace_spans };
	for (int i = 1; i < argc; i++) {
		int64_t value = 0;
		if (i > 3 || !slice_to_int(slice_of(argv[i]), &value) || value < 1)
			errx(2, "usage: store_costs [SPANS [SPANS_PER_BATCH [SPANS_PER_TRACE]]]");
		*settings[i - 1] = value;
	}
	span_count = roundup(span_count, trace_spans);
	char folder[] = "pythia-store-XXXXXX";
	const char *parent = getenv("TMPDIR");
	if (chdir(parent ? parent : "/tmp") || !mkdtemp(folder) || chdir(folder))
		err(1, "cannot make a folder");
	CHECKED(store_open(".", &store, &error));

	struct cost adding = measure_writing();
	measure_query("a trace by its id", look_up, trace_spans);
	measure_query("a group's 50 newest", find_newest, 50);
	measure_query("a group's 50 slowest", find_slowest, 50);
	measure_query("a search through every row", find_nothing, 0);
	measure_query("a summary of all requests", summarize, span_count / trace_spans);
	measure_shared_commits();
	store_close(store);
	measure_baseline(adding);
	if (unlink("store.sqlite") || unlink("plain.sqlite") || chdir("..") || rmdir(folder))
		err(1, "cannot remove %s", folder);
	return 0;
}
