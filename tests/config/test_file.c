#include "support/unit.h"

#include <stdio.h>
#include <unistd.h>

#include "base/buffer.h"
#include "config/config.h"

struct outcome {
	char path[32];
	struct config config;
	struct error err;
	int rc;
};

static struct outcome load(const char *text)
{
	struct outcome outcome = { .path = "/tmp/pythia-config-XXXXXX",
		                   .config = config_default() };
	int file = mkstemp(outcome.path);
	assert_int_equal(write(file, text, strlen(text)), strlen(text));
	close(file);
	outcome.rc = config_load(&outcome.config, outcome.path, &outcome.err);
	unlink(outcome.path);
	return outcome;
}

static struct config load_valid(const char *text)
{
	struct outcome outcome = load(text);
	if (outcome.rc)
		fail_msg("%s", outcome.err.message);
	return outcome.config;
}

/* The message must start with the file's path, and go on with `want`. */
static void check_refused(const char *text, int code, const char *want)
{
	struct outcome outcome = load(text);
	config_free(&outcome.config);
	CHECK(outcome.rc == code, want);

	struct buffer start = { 0 };
	buffer_printf(&start, "%s: %s", outcome.path, want);
	if (!slice_starts_with(slice_of(outcome.err.message), start.data))
		fail_msg("'%s' does not start with '%s'", outcome.err.message, start.data);
	buffer_free(&start);
}

TEST(expectations_keep_their_order_and_their_parts)
{
	struct config config = load_valid("expectations:\n"
	                                  "  - name: cache miss\n"
	                                  "    requests: web GET .*\n"
	                                  "    path: [cache:get, 'db:.*']\n"
	                                  "  - by: tenant\n");
	assert_int_equal(config.expectations.count, 2);
	const struct expectation *miss = &config.expectations.items[0];
	assert_string_equal(miss->name->text, "cache miss");
	assert_true(pattern_matches(miss->requests, slice_of("web GET /")));
	assert_int_equal(miss->path.count, 2);
	assert_true(pattern_matches(miss->path.items[0], slice_of("cache:get")));
	assert_true(pattern_matches(miss->path.items[1], slice_of("db:query")));
	assert_null(miss->by);

	const struct expectation *tenants = &config.expectations.items[1];
	assert_string_equal(tenants->by->text, "tenant");
	assert_null(tenants->name);
	assert_null(tenants->requests);
	config_free(&config);
}

TEST(a_single_item_stands_for_a_list_and_documents_add_up)
{
	struct config config = load_valid("ignore: sleep.*\n"
	                                  "pin: [db:*, auth]\n"
	                                  "ban: log_*\n"
	                                  "---\n"
	                                  "pin: cache\n");
	assert_true(patterns_name_point(&config.ignored, SYMBOL("web"), SYMBOL("sleep_ms")));
	assert_int_equal(config.pinned.count, 3);
	assert_string_equal(config.pinned.items[2]->text, "cache");
	assert_int_equal(config.banned.count, 1);
	assert_string_equal(config.banned.items[0]->text, "log_*");
	config_free(&config);
}

TEST(thresholds_are_read_in_their_units)
{
	struct config config =
		load_valid("thresholds: { cov: 0.3, min_requests: 50, min_impact: 1.5ms }");
	CHECK_NEAR(config.thresholds.cov, 0.3, 0);
	assert_int_equal(config.thresholds.min_requests, 50);
	CHECK_NEAR(config.thresholds.min_impact_ns, 1500000, 0);
	config_free(&config);
}

TEST(what_is_left_out_or_empty_keeps_its_default)
{
	static const char *const cases[] = {
		"",
		"# nothing yet\n",
		"---\n",
		"ignore:\npin: []\nexpectations:\nthresholds:\n",
		"ignore: null\npin: ~\nexpectations: NULL\nthresholds: Null\n",
	};
	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		struct config config = load_valid(cases[i]);
		CHECK(!config.ignored.count && !config.pinned.count, cases[i]);
		CHECK(!config.expectations.count, cases[i]);
		CHECK(config.thresholds.cov == config_default().thresholds.cov, cases[i]);
		config_free(&config);
	}
}

TEST(a_quoted_null_is_a_name)
{
	struct config config = load_valid("pin: 'null'");
	assert_true(globs_name_point(&config.pinned, SYMBOL("web"), SYMBOL("null")));
	config_free(&config);
}

TEST(a_mistake_is_reported_with_its_file_line_and_cause)
{
	static const struct {
		const char *text, *want;
	} cases[] = {
		{ "pin: x\nignored: y\n", "line 2: unknown key 'ignored'; the keys here are "
		                          "expectations, ignore, pin, ban, queues, thresholds" },
		{ "queues: {enqueue: push}\n",
		  "line 1: expected a queue with 'enqueue' and 'dequeue'" },
		{ "queues:\n  enqueue_key: item\n", "line 2: expected arg0 to arg5, or return" },
		{ "thresholds:\n  cv: 1\n",
		  "line 2: unknown key 'cv'; the keys here are cov, min_requests, min_impact" },
		{ "pin: x\nban: y\npin: z\n", "line 3: expected each key only once" },
		{ "- pin\n", "line 1: expected lines of the form 'key: value'" },
		{ "pin:\n  - db: query\n", "line 2: expected a name; quote" },
		{ "ignore:\n  - x\n  - db: query\n",
		  "line 3: expected a regular expression; quote" },
		{ "ignore:\n  - x\n  - get(\n", "line 3: regular expression 'get(', at offset 4" },
		{ "expectations:\n  - by: x\n  - name: y\n",
		  "line 3: expected an expectation with" },
		{ "expectations:\n  - path: x\n", "line 2: expected an expectation with" },
		{ "thresholds:\n  cov: 0\n", "line 2: expected a number above 0" },
		{ "thresholds:\n  cov: 30%\n", "line 2: expected a number above 0" },
		{ "thresholds:\n  cov: 1e999\n", "line 2: expected a number above 0" },
		{ "thresholds:\n  min_requests: 4\n", "line 2: expected a whole number from 5" },
		{ "thresholds:\n  min_requests: 4001\n", "line 2: expected a whole number from 5" },
		{ "thresholds:\n  min_impact: 5\n", "line 2: expected a duration with its unit" },
		{ "pin: x\n---\nbna: y\n", "line 3: unknown key 'bna'" },
		{ "pin:\n\t- x\n", "line 2: not YAML: " },
		{ "pin: x\nban: *_log\n", "line 2: found undefined alias" },
		{ "pin: x\n\nban: caf\xe9 noir\n", "line 3: not YAML: invalid" },
		{ "pin: x\nban: \x1b\n", "line 2: not YAML: control characters" },
	};
	for (size_t i = 0; i < ARRAY_LEN(cases); i++)
		check_refused(cases[i].text, -EINVAL, cases[i].want);
}

TEST(depth_and_size_are_bounded)
{
	check_refused("\npin: [[[[[[[[[[[[[[[[x]]]]]]]]]]]]]]]]", -E2BIG,
	              "line 2: nested deeper than 16 levels");

	struct buffer text = { 0 };
	buffer_printf(&text, "%*s", 256 * 1024, "#");
	struct config config = load_valid(text.data);
	config_free(&config);
	buffer_append_char(&text, '\n');
	check_refused(text.data, -EFBIG, "larger than 256 KiB");
	buffer_free(&text);
}

TEST(an_unreadable_file_is_named_with_the_cause)
{
	struct config config = config_default();
	struct error err;
	assert_int_equal(config_load(&config, "absent.yaml", &err), -ENOENT);
	assert_string_equal(err.message, "absent.yaml: cannot open it: No such file or directory");
	assert_int_equal(config_load(&config, ".", &err), -EISDIR);
	assert_string_equal(err.message, ".: cannot read it: Is a directory");
	config_free(&config);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(expectations_keep_their_order_and_their_parts),
		cmocka_unit_test(a_single_item_stands_for_a_list_and_documents_add_up),
		cmocka_unit_test(thresholds_are_read_in_their_units),
		cmocka_unit_test(what_is_left_out_or_empty_keeps_its_default),
		cmocka_unit_test(a_quoted_null_is_a_name),
		cmocka_unit_test(a_mistake_is_reported_with_its_file_line_and_cause),
		cmocka_unit_test(depth_and_size_are_bounded),
		cmocka_unit_test(an_unreadable_file_is_named_with_the_cause),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
