/* What only a store in a folder has: its file, its size, and the ways in which those fail. */
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mount.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/map.h"
#include "store/embedded/trace_index.h"
#include "store/fixture.h"

static const struct store_retention no_limits;

static const char *file_path(void)
{
	static char path[600];
	snprintf(path, sizeof(path), "%s/store.sqlite", store_location);
	return path;
}

/* Behind the store's back. */
static int64_t run_sql(const char *text)
{
	sqlite3 *connection = NULL;
	int64_t value = 0;
	assert_int_equal(sqlite3_open(file_path(), &connection), SQLITE_OK);
	MUST(sql_check, connection, sqlite3_busy_timeout(connection, 5000));
	must_succeed(sql_get(connection, &value, &store_error, "%s", text), text);
	sqlite3_close(connection);
	return value;
}

static void expect_refusal(const char *location, int code, const char *words)
{
	struct store *other = NULL;
	assert_int_equal(store_open(location, &other, &store_error), code);
	CHECK(strstr(store_error.message, words), store_error.message);
}

TEST(what_cannot_be_opened_is_explained)
{
	struct stat status;
	assert_int_equal(stat(file_path(), &status), 0);
	assert_int_equal(status.st_mode & 0077, 0);
	expect_refusal(store_location, -EBUSY, "another server is using this folder");
	expect_refusal(file_path(), -ENOTDIR, "store.sqlite: cannot use it as a folder");
	expect_refusal("", -ENOENT, "cannot use it as a folder");
	expect_refusal("nonsense://x", -EINVAL, "no store of the kind nonsense://");
	close_store();

	run_sql("INSERT INTO documents VALUES (CAST('notes' AS BLOB), x'02')");
	expect_refusal(store_location, -EPROTO, "a newer Pythia wrote");
	run_sql("PRAGMA user_version = 2");
	expect_refusal(store_location, -EPROTO, "a newer Pythia wrote this store, in format 2");
	run_sql("PRAGMA application_id = 7");
	expect_refusal(store_location, -EINVAL, "not a store of Pythia's");
	FILE *file = fopen(file_path(), "w");
	fprintf(file, "%4096s", "some other file");
	fclose(file);
	expect_refusal(store_location, -EBADMSG, "store.sqlite: file is not a database");
}

TEST(small_blocks_are_merged_and_nothing_comes_twice)
{
	struct store_cursor cursor = { 0 };
	for (uint64_t trace = 0; trace < 60; trace++) {
		add_traces(trace, 1, 2);
		put_rows(trace, 1);
		if (trace % 7 == 0)
			MUST(store_maintain, store, no_limits);
		struct span_batch got = { 0 };
		MUST(store_follow, store, &cursor, (struct store_share){ 0 }, 100, &got);
		assert_int_equal(got.spans.count, 2);
		span_batch_free(&got);
	}
	MUST(store_maintain, store, no_limits);
	assert_int_equal(run_sql("SELECT count(*) FROM span_data"), 1);
	assert_int_equal(run_sql("SELECT count(*) FROM request_data"), 1);
	assert_int_equal(count_spans(), 120);
	assert_int_equal(count_rows(), 60);
}

TEST(an_old_row_is_replaced_too)
{
	put_rows(0, 150000);
	struct request_row with_late_root = sample_row(5000);
	with_late_root.start_ns -= 100 * NS_PER_S;
	with_late_root.duration_ns = 101 * NS_PER_S;
	MUST(store_put_requests, store, &with_late_root, 1);
	assert_int_equal(count_rows(), 150000);
}

TEST(a_trace_of_huge_spans_is_cut_by_its_bytes)
{
	struct span_batch batch = { 0 };
	sample_traces(&batch, 1, 1, 80);
	struct attribute huge = { SYMBOL("body"), VALUE_BYTES, 1 << 20,
		                  .text = ARENA_NEW(&batch.arena, char, (1 << 20) + 1) };
	vec_for_each(span, &batch.spans)
		span->attributes = (struct attributes){ &huge, 1 };
	MUST(store_add_spans, store, batch.spans.items, batch.spans.count);
	assert_int_equal(spans_of_trace(1), STORE_MAX_TRACE_BYTES >> 20);
	span_batch_free(&batch);
}

TEST(a_size_limit_frees_the_disk_and_takes_cited_traces_last)
{
	for (uint64_t first = 0; first < 40000; first += 2000) {
		add_traces(first, 2000, 3);
		put_rows(first, 2000);
	}
	struct trace_id cited = sample_id(5);
	MUST(store_cite, store, &cited, 1);
	add_traces(5, 1, 1); /* late */
	MUST(store_maintain, store, no_limits);
	uint64_t max_bytes = usage_now().bytes / 3;
	MUST(store_maintain, store, (struct store_retention){ .max_bytes = max_bytes });
	assert_in_range(usage_now().bytes, max_bytes * 2 / 3, max_bytes);
	assert_int_equal(spans_of_trace(4), 0);
	assert_int_equal(spans_of_trace(5), 4);
	assert_int_equal(spans_of_trace(39999), 3);

	MUST(store_maintain, store, (struct store_retention){ .max_bytes = 1 });
	assert_int_equal(spans_of_trace(5) + count_rows(), 0);
	assert_in_range(usage_now().bytes, 1, 128 << 10);
}

TEST(a_cursor_misses_nothing_after_all_was_dropped)
{
	struct store_cursor cursor = { 0 };
	add_traces(0, 10, 1);
	struct span_batch got = follow_to_end(&cursor, (struct store_share){ 0 });
	span_batch_free(&got);
	MUST(store_maintain, store, (struct store_retention){ .drop_before_ns = unix_ns() });
	reopen_store();
	add_traces(10, 3, 1);
	got = follow_to_end(&cursor, (struct store_share){ 0 });
	assert_int_equal(got.spans.count, 3);
	span_batch_free(&got);
}

TEST(damage_is_counted_and_passed_over)
{
	for (uint64_t first = 0; first < 400; first += 100) {
		add_traces(first, 100, 1);
		put_rows(first, 100);
	}
	run_sql("UPDATE span_data SET data = substr(data, 1, 500) WHERE id = 200");
	run_sql("UPDATE span_hashes SET hashes = zeroblob(408) WHERE id = 100");
	run_sql("UPDATE request_data SET data = x'00', digest = x'00' WHERE id = 300");
	assert_int_equal(spans_of_trace(50), 1);

	struct trace_id lost = sample_id(150);
	struct span_batch got = { 0 };
	struct store_cut cut = { 0 };
	MUST(store_get_traces, store, &lost, 1, (struct store_caps){ 0 }, &got, &cut);
	assert_int_equal(cut.damaged_blocks, 1);
	MUST(store_maintain, store, no_limits);
	assert_int_equal(count_spans(), 300);
	assert_int_equal(count_rows(), 300);
	assert_int_equal(usage_now().damaged_blocks, 2);
	MUST(store_maintain, store, (struct store_retention){ .drop_before_ns = unix_ns() });
	assert_int_equal(usage_now().spans, 0);
}

/* The next span gets the number after this one, as if so many had come and gone. */
static void skip_to_span(int64_t number)
{
	char text[96];
	snprintf(text, sizeof(text),
	         "UPDATE sqlite_sequence SET seq = %" PRId64 " WHERE name = 'span_blocks'", number);
	run_sql(text);
}

/* Traces 0 to 29,999 lie across the ends of three volumes. Trace 1 has a span more in each. */
static void fill_three_volumes(void)
{
	add_traces(1, 1, 1);
	for (int64_t volume = 1; volume <= 3; volume++) {
		skip_to_span(volume * INDEX_VOLUME_SPANS - 15000);
		for (uint64_t batch = 0; batch < 4; batch++)
			add_traces((volume - 1) * 10000 + batch * 2500, 2500, 2);
		add_traces(1, 1, 1);
	}
	MUST(store_maintain, store, no_limits);
}

static size_t spans_of_all_traces(void)
{
	VEC(struct trace_id) ids = { 0 };
	for (uint64_t trace = 0; trace < 30000; trace++)
		vec_push(&ids, sample_id(trace));
	struct span_batch got = { 0 };
	MUST(store_get_traces, store, ids.items, ids.count, (struct store_caps){ 0 }, &got, NULL);
	size_t count = got.spans.count;
	span_batch_free(&got);
	vec_free(&ids);
	return count;
}

TEST(the_index_finds_each_span_once_and_spares_other_blocks)
{
	fill_three_volumes();
	assert_int_equal(spans_of_all_traces(), 60004);
	assert_int_equal(spans_of_trace(1), 6);
	assert_int_equal(spans_of_trace(30000), 0);

	/* Without its list, a block is read by any look-up that comes to it. */
	run_sql("DELETE FROM span_hashes WHERE id BETWEEN 2 AND 5000000");
	run_sql("UPDATE span_data SET data = x'00' WHERE id BETWEEN 2 AND 5000000");
	assert_int_equal(spans_of_trace(22000), 2);
	assert_int_equal(usage_now().damaged_blocks, 0);
}

TEST(the_index_follows_blocks_that_are_merged_later)
{
	add_traces(0, 1, 2);
	skip_to_span(INDEX_VOLUME_SPANS / 2);
	add_traces(1, 1, 2);
	skip_to_span(INDEX_VOLUME_SPANS);
	add_traces(2, 5000, 1);
	MUST(index_update, embedded_of(store));
	MUST(store_maintain, store, no_limits);
	assert_int_equal(run_sql("SELECT count(*) FROM span_blocks"), 2);
	assert_int_equal(spans_of_trace(0), 2);
	assert_int_equal(spans_of_trace(1), 2);
}

TEST(damage_to_the_index_or_its_sources_loses_no_trace)
{
	add_traces(40000, 5000, 1);
	run_sql("UPDATE span_hashes SET hashes = x'00'");
	fill_three_volumes();
	assert_int_equal(spans_of_trace(40000), 1);
	run_sql("UPDATE span_index SET words = x'00' WHERE id % 2");
	run_sql("DELETE FROM span_index WHERE id % 4 = 0");
	for (uint64_t trace = 2; trace < 30000; trace += 1777)
		assert_int_equal(spans_of_trace(trace), 2);
}

TEST(an_index_that_cannot_be_written_is_reported_and_stops_no_merging)
{
	run_sql("DROP TABLE span_index");
	for (uint64_t trace = 0; trace < 10; trace++)
		add_traces(trace, 1, 2);
	assert_int_not_equal(store_maintain(store, no_limits, &store_error), 0);
	assert_int_equal(run_sql("SELECT count(*) FROM span_data"), 1);
}

TEST(the_index_goes_with_its_blocks_and_cited_traces_stay)
{
	fill_three_volumes();
	struct trace_id cited = sample_id(1);
	MUST(store_cite, store, &cited, 1);
	MUST(store_maintain, store, (struct store_retention){ .max_bytes = usage_now().bytes / 2 });
	assert_in_range(run_sql("SELECT count(*) FROM span_index"), 1024, 2048);
	assert_int_equal(spans_of_trace(20000), 2);
	assert_int_equal(spans_of_trace(1), 6);
	MUST(store_maintain, store, (struct store_retention){ .drop_before_ns = unix_ns() });
	assert_int_equal(run_sql("SELECT count(*) FROM span_index"), 0);
	assert_int_equal(spans_of_trace(1), 6);
}

TEST(a_wiped_page_stops_neither_reads_nor_retention)
{
	for (uint64_t first = 0; first < 15000; first += 3000)
		add_traces(first, 3000, 1);
	close_store();
	int64_t page = run_sql("SELECT pageno FROM dbstat WHERE name = 'span_data'"
	                       " AND pagetype = 'overflow' ORDER BY path LIMIT 1 OFFSET 3");
	FILE *file = fopen(file_path(), "r+");
	fseek(file, (page - 1) * 4096, SEEK_SET);
	fwrite((char[4096]){ 0 }, 1, 4096, file);
	fclose(file);

	reopen_store();
	assert_int_equal(count_spans(), 12000);
	assert_int_equal(usage_now().damaged_blocks, 1);
	MUST(store_maintain, store, no_limits);
	int rc = store_maintain(store, (struct store_retention){ .drop_before_ns = unix_ns() },
	                        &store_error);
	assert_true(!rc || rc == -EBADMSG); /* the file may not shrink past the damage */
	assert_int_equal(usage_now().spans, 0);
	add_traces(20000, 3000, 1);
	assert_int_equal(count_spans(), 3000);
}

/* Adds batches of 5,000 traces until one is refused, and returns how many were stored. */
static size_t fill(int *rc)
{
	for (size_t stored = 0;; stored += 5000) {
		struct span_batch batch = { 0 };
		sample_traces(&batch, stored, 5000, 1);
		*rc = store_add_spans(store, batch.spans.items, batch.spans.count, &store_error);
		span_batch_free(&batch);
		if (*rc || stored > 2000000)
			return stored;
	}
}

TEST(a_failed_write_loses_nothing_and_can_be_repeated)
{
	struct rlimit usual;
	getrlimit(RLIMIT_FSIZE, &usual);
	signal(SIGXFSZ, SIG_IGN);
	setrlimit(RLIMIT_FSIZE, &(struct rlimit){ 1 << 20, usual.rlim_max });
	int rc = 0;
	size_t stored = fill(&rc);
	setrlimit(RLIMIT_FSIZE, &usual);
	assert_int_equal(rc, -EIO);
	assert_int_equal(count_spans(), stored);
	add_traces(stored, 5000, 1);
	reopen_store();
	assert_int_equal(count_spans(), stored + 5000);
}

TEST(retention_gets_a_full_disk_going_again)
{
	close_store();
	if (unshare(CLONE_NEWNS) || mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) ||
	    mount("small", store_location, "tmpfs", 0, "size=24m"))
		skip(); /* it takes root */
	reopen_store();
	int rc = 0;
	size_t stored = fill(&rc);
	assert_int_equal(rc, -ENOSPC);
	assert_non_null(strstr(store_error.message, "the disk is full"));
	assert_int_equal(usage_now().spans, stored);

	MUST(store_maintain, store, (struct store_retention){ .max_bytes = 2 << 20 });
	add_traces(stored, 5000, 1);
	assert_int_equal(spans_of_trace(stored), 1);
	close_store();
	assert_int_equal(umount(store_location), 0);
}

#define TRACES_PER_BATCH 20

static void *maintain_for_ever(void *context)
{
	struct error err;
	while (!store_maintain(store, no_limits, &err))
		sleep_ns(NS_PER_MS);
	return context;
}

/* Writes a byte to `acknowledgements` for each batch. */
static void write_until_killed(uint64_t first, int acknowledgements)
{
	pthread_t maintainer;
	if (store_open(store_location, &store, &store_error) ||
	    pthread_create(&maintainer, NULL, maintain_for_ever, NULL))
		_exit(1);
	for (;; first += TRACES_PER_BATCH) {
		struct span_batch batch = { 0 };
		sample_traces(&batch, first, TRACES_PER_BATCH, 2);
		if (store_add_spans(store, batch.spans.items, batch.spans.count, &store_error) ||
		    write(acknowledgements, "", 1) != 1)
			_exit(1);
		span_batch_free(&batch);
	}
}

static size_t write_and_kill(uint64_t first, int64_t after_ns)
{
	int ends[2];
	assert_int_equal(pipe(ends), 0);
	pid_t child = fork();
	assert_true(child >= 0);
	if (!child)
		write_until_killed(first, ends[1]);
	close(ends[1]);
	char byte = 0;
	size_t batches = read(ends[0], &byte, 1) == 1;
	sleep_ns(after_ns);
	kill(child, SIGKILL);
	int status = 0;
	waitpid(child, &status, 0);
	assert_true(WIFSIGNALED(status));
	while (read(ends[0], &byte, 1) == 1)
		batches++;
	close(ends[0]);
	return batches * TRACES_PER_BATCH;
}

TEST(acknowledged_spans_survive_a_kill)
{
	const char *setting = getenv("PYTHIA_TEST_ROUNDS");
	long rounds = setting ? strtol(setting, NULL, 10) : 3;
	size_t traces = 0;
	for (long round = 0; round < rounds; round++) {
		close_store();
		traces += write_and_kill(traces, (int64_t)(hash_pair(round, 1) % (40 * NS_PER_MS)));
		reopen_store();
		/* The batch that was under way is there whole, or not at all. */
		traces += spans_of_trace(traces) ? TRACES_PER_BATCH : 0;
		assert_int_equal(usage_now().spans, 2 * traces);
		assert_int_equal(count_spans(), 2 * traces);
	}
}

int main(void)
{
	unsetenv("PYTHIA_TEST_STORE");
	const struct CMUnitTest tests[] = {
		STORE_TEST(acknowledged_spans_survive_a_kill),
		STORE_TEST(what_cannot_be_opened_is_explained),
		STORE_TEST(small_blocks_are_merged_and_nothing_comes_twice),
		STORE_TEST(an_old_row_is_replaced_too),
		STORE_TEST(a_trace_of_huge_spans_is_cut_by_its_bytes),
		STORE_TEST(a_size_limit_frees_the_disk_and_takes_cited_traces_last),
		STORE_TEST(a_cursor_misses_nothing_after_all_was_dropped),
		STORE_TEST(damage_is_counted_and_passed_over),
		STORE_TEST(the_index_finds_each_span_once_and_spares_other_blocks),
		STORE_TEST(the_index_follows_blocks_that_are_merged_later),
		STORE_TEST(damage_to_the_index_or_its_sources_loses_no_trace),
		STORE_TEST(an_index_that_cannot_be_written_is_reported_and_stops_no_merging),
		STORE_TEST(the_index_goes_with_its_blocks_and_cited_traces_stay),
		STORE_TEST(a_wiped_page_stops_neither_reads_nor_retention),
		STORE_TEST(a_failed_write_loses_nothing_and_can_be_repeated),
		STORE_TEST(retention_gets_a_full_disk_going_again),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
