/* What store.h promises, on any kind of store: see fixture.h. */
#include "base/clock.h"
#include "base/workers.h"
#include "store/fixture.h"

static const struct store_caps uncapped;
static const struct store_share everything;

TEST(an_empty_store_answers)
{
	MUST(store_add_spans, store, NULL, 0);
	MUST(store_maintain, store, (struct store_retention){ unix_ns(), unix_ns(), 1 });
	assert_int_equal(count_spans(), 0);
	assert_int_equal(spans_of_trace(1), 0);
	assert_int_equal(count_rows(), 0);
	assert_int_equal(usage_now().spans, 0);
}

TEST(spans_come_back_whole_after_reopening)
{
	struct span_batch want = { 0 };
	sample_oddities(&want);
	MUST(store_add_spans, store, want.spans.items, want.spans.count);
	reopen_store();

	struct span_batch got = follow_to_end(&(struct store_cursor){ 0 }, everything);
	assert_same_spans(&got, &want);
	span_batch_free(&got);
	struct trace_id ids[] = { sample_id(0), sample_id(99), sample_id(0) };
	MUST(store_get_traces, store, ids, 3, uncapped, &got, NULL);
	assert_same_spans(&got, &want);
	span_batch_free(&got);
	MUST(store_read_range, store, (struct time_range){ 0 }, uncapped, &got, NULL);
	assert_same_spans(&got, &want);
	span_batch_free(&got);
	span_batch_free(&want);
}

TEST(shares_divide_the_traces)
{
	add_traces(0, 3000, 3);
	size_t total = 0;
	for (uint32_t index = 0; index < 3; index++) {
		struct store_share share = { index, 3 };
		struct span_batch got = follow_to_end(&(struct store_cursor){ 0 }, share);
		assert_in_range(got.spans.count, 2400, 3600);
		vec_for_each(span, &got.spans)
			assert_true(store_share_holds(share, span->trace));
		total += got.spans.count;
		span_batch_free(&got);
	}
	assert_int_equal(total, 9000);
}

TEST(a_cursor_outlives_tidying_and_reopening)
{
	struct store_cursor cursor = { 0 };
	add_traces(0, 2, 3);
	struct span_batch got = follow_to_end(&cursor, everything);
	assert_int_equal(got.spans.count, 6);
	span_batch_free(&got);

	add_traces(2, 1, 3);
	add_traces(3, 1, 3);
	MUST(store_maintain, store, (struct store_retention){ 0 });
	reopen_store();
	got = follow_to_end(&cursor, everything);
	size_t new_count = 0;
	vec_for_each(span, &got.spans)
		new_count += span->start_ns >= EPOCH_NS + 2 * NS_PER_MS;
	assert_int_equal(new_count, 6);
	span_batch_free(&got);
}

static void add_side_by_side(void *context, size_t worker)
{
	int *failures = context;
	for (uint64_t round = 0; round < 10; round++) {
		struct span_batch batch = { 0 };
		struct error err;
		sample_traces(&batch, (worker * 10 + round) * 5, 5, 2);
		if (store_add_spans(store, batch.spans.items, batch.spans.count, &err) ||
		    (!worker && store_maintain(store, (struct store_retention){ 0 }, &err)))
			failures[worker]++;
		span_batch_free(&batch);
	}
}

TEST(threads_add_at_once)
{
	int failures[6] = { 0 };
	workers_run(ARRAY_LEN(failures), add_side_by_side, failures);
	assert_memory_equal(failures, (int[6]){ 0 }, sizeof(failures));
	assert_int_equal(count_spans(), 600);
	assert_int_equal(usage_now().spans, 600);
}

TEST(a_huge_trace_is_cut_and_harms_no_other)
{
	add_traces(1, 1, 3);
	add_traces(2, 1, 10000);
	struct trace_id ids[] = { sample_id(1), sample_id(2) };
	struct span_batch got = { 0 };
	struct store_cut cut = { 0 };
	MUST(store_get_traces, store, ids, 2, (struct store_caps){ 100, 1000 }, &got, &cut);
	assert_int_equal(got.spans.count, 103);
	assert_int_equal(cut.traces.count, 1);
	assert_memory_equal(cut.traces.items, &ids[1], sizeof(ids[1]));
	assert_false(cut.is_full);
	span_batch_free(&got);

	MUST(store_get_traces, store, ids, 2, (struct store_caps){ .spans = 50 }, &got, &cut);
	assert_in_range(got.spans.count, 1, 50);
	assert_true(cut.is_full);
	span_batch_free(&got);
	vec_free(&cut.traces);
}

TEST(a_range_gives_whole_traces_and_prefers_late_ones)
{
	add_traces(0, 100, 3);
	/* It begins after the root of trace 10, and ends with that of trace 20. */
	struct time_range range = { EPOCH_NS + 10 * NS_PER_MS + 1, EPOCH_NS + 20 * NS_PER_MS };
	struct span_batch got = { 0 };
	struct span_batch want = { 0 };
	struct store_cut cut = { 0 };
	MUST(store_read_range, store, range, uncapped, &got, &cut);
	sample_traces(&want, 10, 10, 3);
	assert_same_spans(&got, &want);
	assert_false(cut.is_full);
	span_batch_free(&got);
	span_batch_free(&want);

	MUST(store_read_range, store, range, (struct store_caps){ .spans = 12 }, &got, &cut);
	sample_traces(&want, 16, 4, 3);
	assert_same_spans(&got, &want);
	assert_true(cut.is_full);
	span_batch_free(&got);
	span_batch_free(&want);
	vec_free(&cut.traces);
}

#define ROW_COUNT 3000

static bool passes(const struct request_filter *filter, struct request_row row)
{
	return (!filter->group || !strcmp(filter->group, row.group->text)) &&
	       (!filter->service || !strcmp(filter->service, row.service->text)) &&
	       (!filter->operation || !strcmp(filter->operation, row.operation->text)) &&
	       time_range_holds(filter->range, row.start_ns) &&
	       row.duration_ns >= filter->min_duration_ns &&
	       (!filter->max_duration_ns || row.duration_ns <= filter->max_duration_ns) &&
	       (!filter->outcome || row.has_failed == (filter->outcome == OUTCOME_FAILED));
}

static const struct request_filter filters[] = {
	{ 0 },
	{ .group = "bank it's" },
	{ .group = "bank" },
	{ .service = "shop", .operation = "odd" },
	{ .range = { EPOCH_NS + 500 * NS_PER_MS, EPOCH_NS + 2200 * NS_PER_MS } },
	{ .min_duration_ns = 100100, .max_duration_ns = 200200 },
	{ .outcome = OUTCOME_FAILED },
	{ .outcome = OUTCOME_SUCCEEDED, .service = "bank" },
};

static void put_three_blocks_of_rows(void)
{
	put_rows(1000, 1000);
	put_rows(0, 1000);
	put_rows(2000, 1000);
}

static bool comes_before(enum request_order order, struct request_row a, struct request_row b)
{
	int64_t lead =
		order == ORDER_NEWEST ? a.start_ns - b.start_ns : a.duration_ns - b.duration_ns;
	return lead ? lead > 0 : a.trace.high > b.trace.high;
}

static void check_page(struct request_search search)
{
	struct request_rows got = { 0 };
	MUST(store_find_requests, store, &search, &got);
	size_t total = 0;
	for (uint64_t trace = 0; trace < ROW_COUNT; trace++)
		total += passes(&search.filter, sample_row(trace));
	assert_int_equal(got.rows.count, MIN(search.limit, total - MIN(total, search.offset)));
	assert_int_equal(got.has_more, total > search.offset + search.limit);

	vec_for_each(row, &got.rows) {
		size_t place = 0;
		for (uint64_t trace = 0; trace < ROW_COUNT; trace++) {
			struct request_row other = sample_row(trace);
			place += passes(&search.filter, other) &&
			         comes_before(search.order, other, *row);
		}
		assert_int_equal(place, search.offset + (row - got.rows.items));
		struct request_row want = sample_row((row->start_ns - EPOCH_NS) / NS_PER_MS);
		assert_true(passes(&search.filter, want));
		assert_memory_equal(row, &want, offsetof(struct request_row, has_failed) + 1);
	}
	vec_free(&got.rows);
}

TEST(searches_filter_order_and_page)
{
	put_three_blocks_of_rows();
	for (size_t i = 0; i < ARRAY_LEN(filters); i++) {
		check_page((struct request_search){ filters[i], ORDER_NEWEST, 0, 5 });
		check_page((struct request_search){ filters[i], ORDER_SLOWEST, 7, 5 });
	}
	check_page((struct request_search){ .offset = ROW_COUNT - 5, .limit = 5 });
	check_page((struct request_search){ .offset = ROW_COUNT, .limit = 5 });
}

static void check_summary(const struct request_filter *filter, const struct group_summary *got)
{
	struct group_summary want = { .min_ns = INT64_MAX };
	double median_ns = group_summary_quantile_ns(got, 0.5);
	double sum = 0, squares = 0, well_below = 0, well_above = 0;
	for (uint64_t trace = 0; trace < ROW_COUNT; trace++) {
		struct request_row row = sample_row(trace);
		if (row.group != got->group || !passes(filter, row))
			continue;
		double ns = (double)row.duration_ns;
		want.count++;
		want.failed_count += row.has_failed;
		want.weight += row.weight;
		want.failed_weight += row.has_failed * row.weight;
		want.min_ns = MIN(want.min_ns, row.duration_ns);
		want.max_ns = MAX(want.max_ns, row.duration_ns);
		want.first_start_ns = want.first_start_ns ? want.first_start_ns : row.start_ns;
		want.last_start_ns = row.start_ns;
		sum += row.weight * ns;
		squares += row.weight * ns * ns;
		well_below += ns < median_ns / 1.045 ? row.weight : 0;
		well_above += ns > median_ns * 1.045 ? row.weight : 0;
	}
	double mean = sum / want.weight;
	assert_int_equal(got->count, want.count);
	assert_int_equal(got->failed_count, want.failed_count);
	assert_int_equal(got->span_count, 3 * want.count);
	assert_int_equal(got->min_ns, want.min_ns);
	assert_int_equal(got->max_ns, want.max_ns);
	assert_int_equal(got->first_start_ns, want.first_start_ns);
	assert_int_equal(got->last_start_ns, want.last_start_ns);
	CHECK_NEAR(got->weight, want.weight, 1e-6);
	CHECK_NEAR(got->failed_weight, want.failed_weight, 1e-6);
	CHECK_NEAR(got->mean_ns, mean, 1e-3);
	CHECK_NEAR(got->cov, sqrt(squares / want.weight - mean * mean) / mean, 1e-6);
	assert_true(well_below <= want.weight / 2 && well_above <= want.weight / 2);
}

TEST(summaries_match_the_rows)
{
	static const size_t group_counts[ARRAY_LEN(filters)] = { 2, 1, 0, 1, 2, 2, 2, 1 };
	put_three_blocks_of_rows();
	for (size_t i = 0; i < ARRAY_LEN(filters); i++) {
		struct group_summaries got = { 0 };
		MUST(store_summarize, store, &(struct summary_request){ .filter = filters[i] },
		     &got);
		assert_int_equal(got.groups.count, group_counts[i]);
		vec_for_each(group, &got.groups)
			check_summary(&filters[i], group);
		group_summaries_free(&got);
	}
}

TEST(a_series_has_every_step)
{
	static const uint64_t counts[] = { 500, 500, 0 };
	put_three_blocks_of_rows();
	struct summary_request request = { .filter.service = "bank", .step_count = 3 };
	struct group_summaries got = { 0 };
	assert_int_equal(store_summarize(store, &request, &got, &store_error), -EINVAL);

	request.filter.range = (struct time_range){ EPOCH_NS, EPOCH_NS + 4500 * NS_PER_MS };
	MUST(store_summarize, store, &request, &got);
	assert_int_equal(got.groups.count, 1);
	vec_for_each(group, &got.groups) {
		assert_int_equal(group->series.count, 3);
		double sum_ns = 0;
		for (size_t i = 0; i < 3; i++) {
			assert_int_equal(group->series.items[i].count, counts[i]);
			sum_ns += group->series.items[i].mean_ns * group->series.items[i].weight;
		}
		CHECK_NEAR(sum_ns / group->weight, group->mean_ns, 1e-3);
	}
	group_summaries_free(&got);
}

TEST(a_later_row_replaces_the_earlier)
{
	put_rows(0, 100);
	struct request_row later[] = { sample_row(3), sample_row(3) };
	later[1].group = SYMBOL("moved");
	later[1].start_ns -= 86400 * NS_PER_S;
	MUST(store_put_requests, store, later, 2);
	put_rows(50, 100);
	assert_int_equal(count_rows(), 150);

	struct request_rows got = { 0 };
	struct time_range old_start = { later[0].start_ns, later[0].start_ns + 1 };
	struct request_search search = { .filter.range = old_start, .limit = 10 };
	MUST(store_find_requests, store, &search, &got);
	assert_int_equal(got.rows.count, 0);
	search.filter = (struct request_filter){ .group = "moved" };
	MUST(store_find_requests, store, &search, &got);
	assert_int_equal(got.rows.count, 1);
	vec_free(&got.rows);
}

TEST(a_page_is_full_though_the_first_matches_were_replaced)
{
	put_rows(0, 400);
	struct request_row later[300];
	for (size_t i = 0; i < ARRAY_LEN(later); i++) {
		later[i] = sample_row(100 + i);
		later[i].start_ns -= NS_PER_S;
	}
	MUST(store_put_requests, store, later, ARRAY_LEN(later));

	struct request_rows got = { 0 };
	MUST(store_find_requests, store, &(struct request_search){ .limit = 3 }, &got);
	assert_int_equal(got.rows.count, 3);
	vec_for_each(row, &got.rows)
		assert_int_equal(row->start_ns, sample_row(99 - (row - got.rows.items)).start_ns);
	vec_free(&got.rows);
}

TEST(documents_are_kept_by_name)
{
	struct slice binary = { "\0\xff'\n", 4 };
	MUST(store_put_document, store, "a/2", slice_of("old"));
	MUST(store_put_document, store, "a/2", binary);
	MUST(store_put_document, store, "a/1 'x'", slice_of(""));
	MUST(store_put_document, store, "b", slice_of("other"));
	MUST(store_maintain, store, (struct store_retention){ unix_ns(), unix_ns(), 1 });
	reopen_store();

	struct buffer got = { 0 };
	MUST(store_get_document, store, "a/1 'x'", &got);
	MUST(store_get_document, store, "a/2", &got);
	assert_true(slice_equals(buffer_slice(&got), binary));
	assert_int_equal(store_get_document(store, "a/3", &got, &store_error), -ENOENT);
	buffer_free(&got);

	struct store_names listed = { 0 };
	MUST(store_list_documents, store, "%", &listed);
	MUST(store_list_documents, store, "a/", &listed);
	assert_int_equal(listed.names.count, 2);
	assert_string_equal(listed.names.items[0], "a/1 'x'");
	assert_string_equal(listed.names.items[1], "a/2");
	store_names_free(&listed);
}

/* A store may drop whole partitions, so the limits here are days away from the present. */
TEST(age_counts_from_arrival_and_cited_traces_go_last)
{
	int64_t past_ns = unix_ns() - 2 * 86400 * NS_PER_S;
	int64_t future_ns = unix_ns() + 2 * 86400 * NS_PER_S;
	add_traces(0, 50, 3);
	put_rows(0, 50);
	struct trace_id cited[] = { sample_id(7), sample_id(8) };
	MUST(store_cite, store, cited, 2);
	MUST(store_cite, store, cited, 1);
	assert_int_equal(usage_now().cited_traces, 2);
	MUST(store_maintain, store, (struct store_retention){ past_ns, past_ns, 0 });
	assert_int_equal(count_spans(), 150);

	MUST(store_maintain, store, (struct store_retention){ future_ns, past_ns, 0 });
	assert_int_equal(spans_of_trace(6), 0);
	assert_int_equal(spans_of_trace(7), 3);
	assert_int_equal(count_rows(), 2);
	assert_int_equal(usage_now().spans, 0);

	MUST(store_maintain, store, (struct store_retention){ future_ns, future_ns, 0 });
	assert_int_equal(spans_of_trace(7), 0);
	assert_int_equal(count_rows(), 0);
	assert_int_equal(usage_now().cited_traces, 0);
}

/* A store may delete in the background. */
static void shrink_to(uint64_t max_bytes, uint64_t last_to_go)
{
	int64_t deadline_ns = monotonic_ns() + 60 * NS_PER_S;
	do
		MUST(store_maintain, store, (struct store_retention){ .max_bytes = max_bytes });
	while (spans_of_trace(last_to_go) && monotonic_ns() < deadline_ns);
	assert_int_equal(spans_of_trace(last_to_go), 0);
}

TEST(size_takes_the_oldest_first_and_cited_traces_last)
{
	for (uint64_t first = 0; first < 40000; first += 5000) {
		add_traces(first, 5000, 3);
		put_rows(first, 5000);
	}
	struct trace_id cited = sample_id(7);
	MUST(store_cite, store, &cited, 1);

	uint64_t limit = usage_now().bytes * 3 / 4;
	shrink_to(limit, 6);
	assert_int_equal(spans_of_trace(7), 3);
	assert_int_equal(spans_of_trace(39999), 3);

	shrink_to(1, 7);
	assert_int_equal(spans_of_trace(39999), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		STORE_TEST(an_empty_store_answers),
		STORE_TEST(spans_come_back_whole_after_reopening),
		STORE_TEST(shares_divide_the_traces),
		STORE_TEST(a_cursor_outlives_tidying_and_reopening),
		STORE_TEST(threads_add_at_once),
		STORE_TEST(a_huge_trace_is_cut_and_harms_no_other),
		STORE_TEST(a_range_gives_whole_traces_and_prefers_late_ones),
		STORE_TEST(searches_filter_order_and_page),
		STORE_TEST(summaries_match_the_rows),
		STORE_TEST(a_series_has_every_step),
		STORE_TEST(a_later_row_replaces_the_earlier),
		STORE_TEST(a_page_is_full_though_the_first_matches_were_replaced),
		STORE_TEST(documents_are_kept_by_name),
		STORE_TEST(age_counts_from_arrival_and_cited_traces_go_last),
		STORE_TEST(size_takes_the_oldest_first_and_cited_traces_last),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
