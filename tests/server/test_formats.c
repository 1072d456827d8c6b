/* Holds every release to the stores of those before it. formats/1 has what the first one wrote.
 * Nothing in it may change, nor may the samples that it is compared with: a new format gets a new
 * folder, whose store this program writes if it is given that folder. */
#include <fcntl.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "base/clock.h"
#include "control/search/strategy.h"
#include "fleet/hub/state.h"
#include "server/analyst/bookmark.h"
#include "server/analyst/reporter/history.h"
#include "server/analyst/settings.h"
#include "server/heritage.h"
#include "store/embedded/digest.h"
#include "store/embedded/trace_index.h"
#include "store/fixture.h"
#include "trace/privacy.h"

#define CITED_TRACE 1000 /* its block has been dropped */
#define TRACE_COUNT 6    /* from 1; half are in a volume that is indexed */
#define ROW_COUNT 200    /* enough for a digest */
#define SPANS_EACH 3
#define CONFIGURATION "ignore: ['db:.*']\n"
#define EVIDENCE "its latency varies"

static struct config config;

static struct hub *open_hub(void)
{
	struct hub *hub = NULL;
	struct loop_options loop = { &config, strategy_at(0), .budget = BUDGET_DEFAULT };
	MUST(hub_open, store, loop, &hub);
	return hub;
}

static struct finding sample_finding(void)
{
	struct frame query = { SYMBOL("db"), SYMBOL("query") };
	struct finding finding = { .blamed = query, .place.operation = query };
	finding.group = SYMBOL("shop GET /cart");
	finding.examples[finding.example_count++].trace =
		trace_id_text(sample_id(CITED_TRACE), true);
	return finding;
}

static int skip_to_next_volume(sqlite3 *connection, void *context, struct error *err)
{
	(void)context;
	return sql_run(connection, err,
	               "UPDATE sqlite_sequence SET seq = %" PRId64 " WHERE name = 'span_blocks'",
	               INDEX_VOLUME_SPANS);
}

static void write_traces(void)
{
	struct trace_id cited = sample_id(CITED_TRACE);
	add_traces(CITED_TRACE, 1, SPANS_EACH);
	put_rows(CITED_TRACE, 1);
	MUST(store_cite, store, &cited, 1);
	MUST(store_maintain, store, (struct store_retention){ .drop_before_ns = unix_ns() });

	struct span_batch odd = { 0 };
	sample_oddities(&odd);
	MUST(store_add_spans, store, odd.spans.items, odd.spans.count);
	span_batch_free(&odd);
	add_traces(1, TRACE_COUNT / 2, SPANS_EACH);
	MUST(database_write, embedded_of(store)->database, skip_to_next_volume, NULL);
	add_traces(1 + TRACE_COUNT / 2, TRACE_COUNT / 2, SPANS_EACH);
	MUST(index_update, embedded_of(store));
	put_rows(0, ROW_COUNT);
}

static void write_analyst_documents(void)
{
	struct settings settings;
	settings_init(&settings, store);
	MUST(settings_replace, &settings, slice_of(CONFIGURATION));
	settings_free(&settings);

	struct history history = { 0 };
	struct finding finding = sample_finding();
	history_update(&history, &(finding_list){ .items = &finding, .count = 1 }, EPOCH_NS);
	MUST(history_save, &history, store);
	history_free(&history);

	struct bookmark bookmark = { .saved_ns = EPOCH_NS, .behind_ns = 1, .newest_start_ns = 2 };
	struct span_batch first_block = { 0 };
	MUST(store_follow, store, &bookmark.cursor, (struct store_share){ 0 }, 1, &first_block);
	MUST(bookmark_save, store, (struct store_share){ 0 }, &bookmark);
	span_batch_free(&first_block);
}

static void write_fleet_state(void)
{
	struct hub *hub = open_hub();
	struct named_point point = { POINT_VARIABLE, SYMBOL("db"), .name = SYMBOL("rows") };
	MUST(hub_attach, hub, "nginx", "web-*");
	MUST(board_choose_point, hub_board(hub), point, POINT_KEPT_ON);
	struct step step = { 7, EPOCH_NS, STEP_CONCLUDE, .evidence = strdup(EVIDENCE) };
	vec_push(&step.enabled,
	         (struct point_name){ point.service, point.name, .is_variable = true });
	lineage_add(&hub->report.instrumentation->lineage, step);
	hub_close(hub);
}

static void write_store(const char *folder)
{
	bool has_unscreened_data = false;
	MUST(store_open, folder, &store);
	MUST(heritage_review, store, &has_unscreened_data);
	write_traces();
	write_analyst_documents();
	write_fleet_state();
	close_store();
}

static int open_copy_of_first_format(void **state)
{
	fixture_set_up(state);
	close_store();
	char path[sizeof(store_location) + 16];
	snprintf(path, sizeof(path), "%s/store.sqlite", store_location);
	int source = open(FORMATS "/1/store.sqlite", O_RDONLY);
	int copy = open(path, O_WRONLY | O_TRUNC);
	assert_true(sendfile(copy, source, NULL, INT32_MAX) > 0);
	close(source);
	close(copy);
	reopen_store();
	return 0;
}

TEST(every_span_is_followed_and_found_as_it_was)
{
	struct span_batch want = { 0 }, found = { 0 };
	sample_oddities(&want);
	sample_traces(&want, 1, TRACE_COUNT, SPANS_EACH);
	struct span_batch followed =
		follow_to_end(&(struct store_cursor){ 0 }, (struct store_share){ 0 });
	assert_same_spans(&followed, &want);

	sample_traces(&want, CITED_TRACE, 1, SPANS_EACH);
	struct trace_id ids[TRACE_COUNT + 2] = { sample_id(CITED_TRACE) };
	for (size_t trace = 0; trace <= TRACE_COUNT; trace++)
		ids[trace + 1] = sample_id(trace);
	MUST(store_get_traces, store, ids, ARRAY_LEN(ids), (struct store_caps){ 0 }, &found, NULL);
	assert_same_spans(&found, &want);
	assert_int_equal(usage_now().cited_traces, 1);
	span_batch_free(&want);
	span_batch_free(&followed);
	span_batch_free(&found);
}

static void assert_same_row(struct request_row got, struct request_row want)
{
	assert_true(trace_id_equals(got.trace, want.trace));
	assert_true(got.group == want.group && got.service == want.service);
	assert_true(got.operation == want.operation && got.has_failed == want.has_failed);
	assert_true(got.start_ns == want.start_ns && got.duration_ns == want.duration_ns);
	assert_true(got.weight == want.weight && got.span_count == want.span_count);
}

TEST(every_row_is_found_as_it_was_and_can_be_replaced)
{
	put_rows(5, 1);
	struct request_rows found = { 0 };
	MUST(store_find_requests, store, &(struct request_search){ .limit = 1000 }, &found);
	assert_int_equal(found.rows.count, ROW_COUNT + 1);
	for (size_t i = 0; i < found.rows.count; i++)
		assert_same_row(found.rows.items[i], sample_row(i ? ROW_COUNT - i : CITED_TRACE));
	vec_free(&found.rows);
}

static int load_digest(sqlite3 *connection, void *out, struct error *err)
{
	int64_t id = 0;
	int rc = sql_get(connection, &id, err, "SELECT max(id) FROM request_blocks");
	assert_true(digest_load(connection, id, out));
	return rc;
}

TEST(a_digest_says_what_its_rows_do)
{
	struct group_summaries digest = { 0 };
	MUST(database_read, embedded_of(store)->database, load_digest, &digest);
	vec_for_each(part, &digest.groups) {
		/* A bound on the duration has the rows read. */
		struct summary_request request = {
			.filter = { part->group->text, part->service->text, part->operation->text,
			            .range.until_ns = sample_row(ROW_COUNT).start_ns,
			            .min_duration_ns = 1 }
		};
		struct group_summaries summed = { 0 };
		MUST(store_summarize, store, &request, &summed);
		assert_int_equal(part->count, summed.groups.items[0].count);
		assert_int_equal(part->failed_count, summed.groups.items[0].failed_count);
		CHECK_NEAR(part->mean_ns, summed.groups.items[0].mean_ns, 1);
		CHECK_NEAR(group_summary_quantile_ns(part, 0.5),
		           group_summary_quantile_ns(summed.groups.items, 0.5), 1);
		group_summaries_free(&summed);
	}
	assert_int_equal(digest.groups.count, 4);
	group_summaries_free(&digest);
}

TEST(a_finding_goes_on_under_its_id)
{
	struct history history = { 0 };
	size_t unreadable = 0;
	MUST(history_load, &history, store, &unreadable);
	assert_int_equal(history.episodes.count, 1);
	assert_true(trace_id_equals(history.episodes.items[0].examples[0], sample_id(CITED_TRACE)));
	struct finding finding = sample_finding();
	history_update(&history, &(finding_list){ .items = &finding, .count = 1 }, 2 * EPOCH_NS);
	assert_int_equal(finding.began_ns, EPOCH_NS);
	history_free(&history);
}

TEST(a_finding_that_is_cut_short_is_counted_and_left_out)
{
	struct buffer text = { 0 };
	MUST(store_get_document, store, HISTORY_DOCUMENT, &text);
	MUST(store_put_document, store, HISTORY_DOCUMENT,
	     slice_range(buffer_slice(&text), 0, text.length - 3));
	struct history history = { 0 };
	size_t unreadable = 0;
	MUST(history_load, &history, store, &unreadable);
	assert_true(history.episodes.count == 0 && unreadable == 1);
	history_free(&history);
	buffer_free(&text);
}

TEST(a_worker_resumes_where_it_was)
{
	struct bookmark bookmark;
	MUST(bookmark_load, store, (struct store_share){ 0 }, &bookmark);
	assert_true(bookmark.saved_ns == EPOCH_NS && bookmark.behind_ns == 1 &&
	            bookmark.newest_start_ns == 2);
	struct span_batch rest = follow_to_end(&bookmark.cursor, (struct store_share){ 0 });
	assert_int_equal(rest.spans.count, TRACE_COUNT * SPANS_EACH);
	span_batch_free(&rest);
}

TEST(the_configuration_and_what_was_hidden_are_known)
{
	struct settings settings;
	settings_init(&settings, store);
	MUST(settings_reload, &settings);
	const struct held_config *held = settings_hold(&settings);
	assert_true(patterns_name_point(&held->config.ignored, SYMBOL("db"), SYMBOL("query")));
	analyst_config_release(held);
	settings_free(&settings);

	bool has_unscreened_data = true;
	MUST(heritage_review, store, &has_unscreened_data);
	assert_false(has_unscreened_data);
}

TEST(a_fleet_keeps_its_orders_and_its_lineage)
{
	struct hub *hub = open_hub();
	assert_int_equal(hub->targets.count, 1);
	const struct target_order *target = hub->targets.items;
	assert_true(target->process.name == SYMBOL("nginx") && target->host == SYMBOL("web-*"));
	assert_int_equal(hub->board.choices.count, 1);
	const struct chosen_point *chosen = hub->board.choices.items;
	assert_true(chosen->point.kind == POINT_VARIABLE && chosen->choice == POINT_KEPT_ON);

	const struct lineage *lineage = &hub->report.instrumentation->lineage;
	assert_int_equal(lineage->steps.count, 1);
	const struct step *step = lineage->steps.items;
	assert_true(step->action == STEP_CONCLUDE && step->enabled.items[0].is_variable);
	assert_string_equal(step->evidence, EVIDENCE);
	hub_close(hub);
}

#define FORMAT_TEST(name)                                                                          \
	cmocka_unit_test_setup_teardown(name, open_copy_of_first_format, fixture_tear_down)

int main(int count, char **arguments)
{
	unsetenv("PYTHIA_TEST_STORE");
	config = config_default();
	privacy_hide_named("password");
	if (count > 1) {
		write_store(arguments[1]);
		return 0;
	}
	const struct CMUnitTest tests[] = {
		FORMAT_TEST(every_span_is_followed_and_found_as_it_was),
		FORMAT_TEST(every_row_is_found_as_it_was_and_can_be_replaced),
		FORMAT_TEST(a_digest_says_what_its_rows_do),
		FORMAT_TEST(a_finding_goes_on_under_its_id),
		FORMAT_TEST(a_finding_that_is_cut_short_is_counted_and_left_out),
		FORMAT_TEST(a_worker_resumes_where_it_was),
		FORMAT_TEST(the_configuration_and_what_was_hidden_are_known),
		FORMAT_TEST(a_fleet_keeps_its_orders_and_its_lineage),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
