/* The parts of --no-inject that need no kernel. */
#include <ctype.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/units.h"
#include "node/outside/allowance.h"
#include "node/outside/stacks/jit_names.h"
#include "node/outside/stacks/perf_map.h"
#include "node/outside/stacks/samples.h"
#include "node/outside/stuck.h"
#include "support/unit.h"

#define STEP_NS (5 * NS_PER_MS)

struct spending {
	double spent_s, admitted_s, weighted_s;
};

/* Being attached costs so many times the budget. */
static struct spending spend(double times_budget, int64_t for_ns, bool has_open_requests)
{
	struct allowance allowance = allowance_start(0);
	struct spending total = { 0 };
	double step_s = (double)STEP_NS / NS_PER_S;
	for (int64_t now_ns = 0; now_ns < for_ns; now_ns += STEP_NS) {
		double spent_s = allowance.phase == WINDOW_CLOSED ? 0 : times_budget * step_s;
		total.spent_s += spent_s;
		total.admitted_s += allowance.phase == WINDOW_ADMITTING ? step_s : 0;
		total.weighted_s += allowance_weight(&allowance) * step_s;
		allowance_step(&allowance, now_ns, spent_s, has_open_requests);
	}
	return total;
}

TEST(what_is_cheap_is_watched_all_the_time)
{
	assert_true(spend(0.7, 60 * NS_PER_S, true).admitted_s > 59.9);
}

TEST(what_is_dear_stays_within_the_budget_and_its_weights_make_up_for_that)
{
	const double costs[] = { 1.5, 4, 20 };
	for (size_t i = 0; i < 2 * ARRAY_LEN(costs); i++) {
		struct spending total = spend(costs[i / 2], 60 * NS_PER_S, i % 2);
		assert_in_range((int)total.spent_s, 40, 59);
		assert_in_range((int)total.weighted_s, 54, 63);
	}
}

TEST(a_later_line_overrides_and_bad_ones_are_counted)
{
	struct perf_map map = { 0 };
	perf_map_add_text(&map, slice_of("1000 8000 old\n0x2000 10 ne"));
	assert_string_equal(perf_map_name(&map, 0x2000), "old");
	perf_map_add_text(&map, slice_of("w\xff\nno line\n10 ffffffffff huge\n"
	                                 "ffffffffffffffff 2 wraps\n3000 10\n\n"));
	assert_string_equal(perf_map_name(&map, 0x200f), "new\xef\xbf\xbd");
	assert_string_equal(perf_map_name(&map, 0x8fff), "old");
	assert_null(perf_map_name(&map, 0x9000));
	assert_int_equal(map.bad_lines, 4);
	perf_map_free(&map);
}

TEST(only_a_plain_file_is_read)
{
	char path[32];
	snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());
	struct perf_map map = { 0 };
	unlink(path);
	assert_int_equal(mkfifo(path, 0600), 0);
	perf_map_refresh(&map, getpid());
	unlink(path);
	assert_non_null(map.refusal);

	assert_int_equal(symlink("/proc/self/maps", path), 0);
	perf_map_refresh(&map, getpid());
	unlink(path);
	assert_true(map.refusal && !map.bad_lines);

	FILE *file = fopen(path, "w");
	fputs("1000 10 total\n", file);
	fclose(file);
	perf_map_refresh(&map, getpid());
	unlink(path);
	assert_null(map.refusal);
	assert_string_equal(perf_map_name(&map, 0x1000), "total");
	perf_map_free(&map);
}

TEST(a_compiler_s_names_become_the_engineer_s)
{
	const struct {
		const char *line, *name;
		bool is_own;
	} cases[] = {
		{ "JS:*get total /srv/my shop/cart.js:12:15", "get total", true },
		{ "LazyCompile:~ file:///srv/cart.mjs:7:1", "(anonymous) cart.mjs:7", true },
		{ "JS:^emit node:events:466:44", "emit", false },
		{ "Builtin:ArrayPrototypeJoin", "ArrayPrototypeJoin", false },
		{ "RegExp:somebody's data", "RegExp", false },
		{ "int shop.Cart.total(int, long)", "shop.Cart.total", true },
		{ "void java.lang.Thread.run()", "java.lang.Thread.run", false },
		{ "JS:", "(anonymous)", false },
	};
	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		struct jit_name parsed = jit_name_parse(slice_of(cases[i].line));
		assert_string_equal(parsed.name->text, cases[i].name);
		assert_int_equal(parsed.is_own, cases[i].is_own);
	}
	struct source_line source = jit_name_parse(slice_of(cases[0].line)).source;
	assert_string_equal(source.file->text, "/srv/my shop/cart.js");
	assert_int_equal(source.line, 12);
}

TEST(a_wait_keeps_its_stack_if_the_processor_was_taken_away_during_the_copy)
{
	const int64_t copied_ns = 20 * NS_PER_US, left_ns = 400 * NS_PER_US;
	const int64_t resumed_ns = 30 * NS_PER_MS, end_ns = 31 * NS_PER_MS;
	struct stretch running = { { 0, left_ns }, .wait = WAIT_CPU, .is_running = true };
	struct timeline thread = { 0 };
	timeline_append(&thread, running);
	timeline_steal(&thread, 0, left_ns - copied_ns);
	timeline_append(&thread, (struct stretch){ { left_ns, resumed_ns }, .wait = WAIT_SLEEP });
	running.period = (struct period){ resumed_ns, end_ns };
	timeline_append(&thread, running);

	struct samples samples = { 0 };
	struct stack_sample sample = { copied_ns, TAP_ON_LEAVING, .system_call = SYMBOL("pause") };
	samples_add(&samples, 7, sample);
	cover_list covers = { 0 };
	samples_cover(&samples, 7, &thread, (struct period){ 0, end_ns }, &covers);
	assert_int_equal(covers.count, 1);
	assert_int_equal(covers.items->period.end_ns, resumed_ns);
	vec_free(&covers);
	samples_free(&samples);
	timeline_free(&thread);
}

static void read_request(struct flows *flows, pid_t pid, int64_t time_ns)
{
	struct tap_traffic traffic = {
		.message = { .type = TAP_RECEIVED, .task = { pid, pid, .is_followed = true } },
		.socket = { .inode = pid, .port = 80, .kind = TAP_ACCEPTED },
	};
	flows_add(flows, &traffic.message, time_ns);
}

TEST(a_thread_that_has_ended_in_a_request_is_no_suspect_for_ever)
{
	pid_t ended = fork();
	if (!ended)
		_exit(0);
	assert_int_equal(waitpid(ended, NULL, 0), ended);
	struct flows flows = { 0 };
	flows_open_window(&flows, 1);
	read_request(&flows, ended, 2);
	flows_close_window(&flows, 3);
	flows_open_window(&flows, 4);
	read_request(&flows, getpid(), 5);

	suspect_list suspects = stuck_list_suspects(&flows, 2 * NS_PER_S);
	assert_int_equal(suspects.count, 2);
	suspect_list departed = stuck_take_departed(&suspects);
	vec_for_each(thread, &departed)
		flows_disengage(&flows, thread->tid, thread->engagement.since_ns);
	vec_free(&departed);
	vec_free(&suspects);

	struct yield yield = flows_take(&flows, 60 * NS_PER_S);
	assert_int_equal(flows.threads.rows.count, 1);
	suspects = stuck_list_suspects(&flows, 60 * NS_PER_S);
	assert_int_equal(suspects.count, 1);
	assert_int_equal(suspects.items->tid, getpid());
	vec_free(&suspects);
	yield_free(&yield);
	flows_free(&flows);
}

#define THREAD                                                                                     \
	{                                                                                          \
		7, 7, .is_followed = true                                                          \
	}
#define TASK_INTERRUPTIBLE 1

/* A letter each 10 ms: the thread reads a request (r), answers it (a), sleeps (s), is woken (w), or
 * is preempted (p). In capitals, it is throttled. */
static struct flow_counts counts_after(const char *script)
{
	struct flows flows = { 0 };
	flows_open_window(&flows, 1);
	for (int64_t ns = NS_PER_S; *script; script++, ns += 10 * NS_PER_MS) {
		int step = tolower(*script);
		struct tap_traffic reply = { { .type = TAP_SENDING, .task = THREAD },
			                     .socket = { .inode = 7, .kind = TAP_ACCEPTED } };
		struct tap_scheduling event = {
			.message = { .type = step == 'w' ? TAP_WAKE : TAP_SWITCH,
			             .flags = isupper(*script) ? TAP_THROTTLED : 0,
			             .task = THREAD },
			.state = step == 'p' ? 0 : TASK_INTERRUPTIBLE,
		};
		if (step == 'r')
			read_request(&flows, 7, ns);
		else
			flows_add(&flows, step == 'a' ? &reply.message : &event.message, ns);
	}
	struct flow_counts counts = flows.counts;
	flows_free(&flows);
	return counts;
}

TEST(a_quota_that_delays_the_reading_of_a_request_is_counted)
{
	static const struct {
		const char *script;
		uint64_t count;
		int64_t longest_ms;
	} cases[] = {
		{ "raSWra", 1, 10 }, { "raswPra", 1, 10 }, { "raPPrasWra", 2, 20 },
		{ "raswpra", 0, 0 }, { "rPara", 0, 0 },    { "raPswra", 0, 0 },
	};
	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		struct flow_counts counts = counts_after(cases[i].script);
		CHECK(counts.throttled_reads == cases[i].count, cases[i].script);
		CHECK(counts.longest_throttling_ns == cases[i].longest_ms * NS_PER_MS,
		      cases[i].script);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(what_is_cheap_is_watched_all_the_time),
		cmocka_unit_test(
			what_is_dear_stays_within_the_budget_and_its_weights_make_up_for_that),
		cmocka_unit_test(a_later_line_overrides_and_bad_ones_are_counted),
		cmocka_unit_test(only_a_plain_file_is_read),
		cmocka_unit_test(
			a_wait_keeps_its_stack_if_the_processor_was_taken_away_during_the_copy),
		cmocka_unit_test(a_thread_that_has_ended_in_a_request_is_no_suspect_for_ever),
		cmocka_unit_test(a_quota_that_delays_the_reading_of_a_request_is_counted),
		cmocka_unit_test(a_compiler_s_names_become_the_engineer_s),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
