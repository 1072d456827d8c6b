/* What threads measure of themselves, against what a real process knows that it did. */
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/units.h"
#include "checkup/measuring.h"
#include "checkup/seccomp.h"
#include "subjects/rig.h"
#include "subjects/worker.h"
#include "support/unit.h"
#include "trace/wait.h"

#define ABSENT (-1)
#define TRIES_MAX 100
#define CPU_TOLERANCE 0.05
#define WARNING "CPU time and page faults are missing for 1 process"
#define COMMAND(...) ((char *[]){ __VA_ARGS__, NULL })

static int64_t metric(const struct span *span, enum span_metric metric)
{
	const struct attribute *found = attributes_find(span->attributes, metric_key(metric));
	return found ? found->integer : ABSENT;
}

static int64_t root_metric(struct answer answer, enum span_metric which)
{
	return metric(answer.trace->spans, which);
}

/* A process is measured only once the node has answered its plea. */
static struct answer ask_until(const char *text, enum span_metric wanted)
{
	for (int tries = 1;; tries++) {
		struct answer answer = rig_ask(text);
		if (root_metric(answer, wanted) != ABSENT)
			return answer;
		assert_true(tries < TRIES_MAX);
	}
}

static struct collector *start(enum rig_mode mode, char *const *argv)
{
#ifndef __x86_64__
	if (mode != RIG_SDK)
		skip();
#endif
	struct collector *collector = rig_start(mode, argv);
	collector_measure_threads(collector, true, 0);
	return collector;
}

static struct collector *start_measured(enum rig_mode mode, char *const *argv)
{
	struct collector *collector = start(mode, argv);
	ask_until("IDLE\n", METRIC_CPU_US);
	return collector;
}

static const struct span *span_named(const struct trace *trace, const char *prefix)
{
	for (uint32_t i = 0; i < trace->span_count; i++) {
		if (slice_starts_with(symbol_slice(trace->spans[i].name), prefix))
			return &trace->spans[i];
	}
	fail_msg("there is no span %s", prefix);
	return trace->spans;
}

static void expect_true_metrics(bool has_inner_span)
{
	struct answer answer = rig_ask("SPIN SLEEP\n");
	assert_int_equal(answer.trace->spans->thread, answer.thread);
	CHECK_NEAR(root_metric(answer, METRIC_CPU_US), answer.cpu_us, CPU_TOLERANCE * SPIN_US);
	assert_int_equal(root_metric(answer, METRIC_RUNQUEUE_US), ABSENT); /* since it slept */
	assert_int_equal(root_metric(answer, METRIC_MEMORY_GROWTH), ABSENT);
	if (has_inner_span)
		CHECK_NEAR(metric(span_named(answer.trace, "spin"), METRIC_CPU_US), SPIN_US,
		           CPU_TOLERANCE * SPIN_US);

	answer = rig_ask("TOUCH\n");
	assert_in_range(root_metric(answer, METRIC_PAGE_FAULTS), TOUCHED_PAGES, TOUCHED_PAGES + 50);
	assert_string_equal(rig_warnings(), "");
}

TEST(sdk_spans_are_measured)
{
	start_measured(RIG_SDK, COMMAND(WORKER_SDK));
	expect_true_metrics(true);
}

TEST(requests_on_sockets_and_their_probed_calls_are_measured)
{
	start_measured(RIG_SOCKETS, COMMAND(WORKER));
	expect_true_metrics(true);
}

TEST(calls_of_a_request_function_are_measured)
{
	start_measured(RIG_FUNCTION, COMMAND(WORKER));
	expect_true_metrics(false);
}

TEST(an_event_loop_sums_the_stays_of_each_request)
{
	start_measured(RIG_SOCKETS, COMMAND(WORKER));
	rig_send(0, "SPIN");
	rig_send(1, "SPIN TOUCH\n");
	assert_true(root_metric(rig_receive(1), METRIC_PAGE_FAULTS) >= TOUCHED_PAGES);
	struct answer answer = rig_ask("...SPIN\n");
	CHECK_NEAR(root_metric(answer, METRIC_CPU_US), 2 * SPIN_US, CPU_TOLERANCE * 2 * SPIN_US);
	assert_in_range(root_metric(answer, METRIC_PAGE_FAULTS), 0, 50);
}

TEST(time_lost_to_a_hog_is_run_queue_time)
{
	start_measured(RIG_SOCKETS, COMMAND(WORKER));
	rig_ask("CROWD\n");
	struct answer answer = ask_until("SPIN\n", METRIC_RUNQUEUE_US);
	int64_t off_cpu_us = span_duration_ns(answer.trace->spans) / NS_PER_US - answer.cpu_us;
	/* The kernel's own count leaves out what a hypervisor took. */
	assert_in_range(root_metric(answer, METRIC_RUNQUEUE_US),
	                MAX(answer.runqueue_us * 9 / 10, SPIN_US / 10), off_cpu_us);
}

TEST(bytes_are_those_that_reach_storage)
{
	struct statfs system;
	int fd = open(".", O_TMPFILE | O_RDWR | O_DIRECT | O_CLOEXEC, 0600);
	bool has_disk = fd >= 0 && !fstatfs(fd, &system) &&
	                (system.f_type == EXT4_SUPER_MAGIC || system.f_type == XFS_SUPER_MAGIC);
	dup2(fd, FILE_FD);
	close(fd);
	if (!has_disk || !measuring_counts_blocks()) {
		print_message("this needs ext4 or XFS, and the kernel's I/O accounting\n");
		skip();
	}
	start_measured(RIG_SDK, COMMAND(WORKER_SDK));
	close(FILE_FD);
	rig_ask("STORE\n"); /* which allocates the blocks too */
	struct answer answer = rig_ask("STORE\n");
	CHECK_NEAR(root_metric(answer, METRIC_BYTES_WRITTEN), STORED_BYTES, STORED_BYTES * 0.05);
	CHECK_NEAR(root_metric(answer, METRIC_BYTES_READ), LOADED_BYTES, LOADED_BYTES * 0.05);
}

TEST(a_span_names_its_thread_as_rings_change_hands)
{
	rig_start(RIG_SDK, COMMAND(WORKER_SDK));
	const char *const requests[] = { "THREAD\n", "THREAD\n", "IDLE\n", "FORK\n", "THREAD\n" };
	for (size_t i = 0; i < ARRAY_LEN(requests); i++) {
		struct answer answer = rig_ask(requests[i]);
		assert_int_equal(span_named(answer.trace, "answer")->thread, answer.thread);
		assert_int_equal(span_named(answer.trace, "spin")->thread, answer.thread);
	}
}

TEST(the_switch_samples_by_trace_and_the_cost_is_counted)
{
	struct collector *collector = start_measured(RIG_SDK, COMMAND(WORKER_SDK));
	double start_records = collector_measuring_records(collector);
	struct answer answer = rig_ask("SPIN\n");
	double records_each = collector_measuring_records(collector) - start_records;
	assert_true(records_each > 0);
	double inner_cost_ns = span_named(answer.trace, "spin")->probe_cost_ns;
	CHECK_NEAR(inner_cost_ns / answer.usage.record_cost_ns, records_each / 2 + 0.5, 0.1);

	collector_measure_threads(collector, true, 1);
	start_records = collector_measuring_records(collector);
	int counts[2] = { 0 };
	while (!counts[false] || !counts[true]) {
		uint64_t records = answer.usage.records;
		answer = rig_ask("IDLE\n");
		bool is_measured = root_metric(answer, METRIC_CPU_US) != ABSENT;
		assert_int_equal(is_measured, answer.trace->sample_depth >= 1);
		CHECK_NEAR(answer.usage.records - records, 2 + is_measured * records_each, 1);
		counts[is_measured]++;
	}
	CHECK_NEAR(collector_measuring_records(collector) - start_records,
	           2 * counts[true] * records_each, 0.01);

	collector_measure_threads(collector, false, 0);
	assert_int_equal(rig_ask("IDLE\n").trace->spans->attributes.count, 0);
}

/* Long enough for the node to have answered its plea. */
static void expect_traced_without_metrics(void)
{
	for (int i = 0; i < 4; i++)
		assert_int_equal(root_metric(rig_ask("IDLE\n"), METRIC_CPU_US), ABSENT);
	assert_non_null(strstr(rig_warnings(), WARNING));
}

static void need_to_read_filters(void)
{
	struct task_status self;
	task_status_read(getpid(), &self);
	if (!seccomp_may_read_filters(&self)) {
		print_message("this needs the privilege to read seccomp filters\n");
		skip();
	}
}

TEST(the_filter_of_a_systemd_service_allows_measuring)
{
	need_to_read_filters();
	start_measured(RIG_SOCKETS, COMMAND(CONFINE, WORKER));
	assert_string_equal(rig_warnings(), "");
}

TEST(a_filter_against_measuring_costs_only_the_metrics)
{
	need_to_read_filters();
	start(RIG_SOCKETS, COMMAND(CONFINE, "--forbid", "getrusage", WORKER));
	expect_traced_without_metrics();
}

TEST(a_filter_that_comes_amid_a_measured_request_does_not_kill)
{
	need_to_read_filters();
	start_measured(RIG_SOCKETS, COMMAND(WORKER));
	assert_int_equal(root_metric(rig_ask("CONFINE\n"), METRIC_CPU_US), ABSENT);
	for (int tries = 0; !strstr(rig_warnings(), WARNING) && tries < TRIES_MAX; tries++)
		rig_ask("IDLE\n");
	expect_traced_without_metrics();
}

TEST(a_program_that_could_confine_itself_unseen_is_not_measured)
{
	start(RIG_SDK, COMMAND(WORKER_SDK_SECCOMP));
	expect_traced_without_metrics();
	rig_ask("CONFINE\n");
	expect_traced_without_metrics();
}

#define RIGGED(test) cmocka_unit_test_teardown(test, rig_tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		RIGGED(sdk_spans_are_measured),
		RIGGED(requests_on_sockets_and_their_probed_calls_are_measured),
		RIGGED(calls_of_a_request_function_are_measured),
		RIGGED(an_event_loop_sums_the_stays_of_each_request),
		RIGGED(time_lost_to_a_hog_is_run_queue_time),
		RIGGED(bytes_are_those_that_reach_storage),
		RIGGED(a_span_names_its_thread_as_rings_change_hands),
		RIGGED(the_switch_samples_by_trace_and_the_cost_is_counted),
		RIGGED(the_filter_of_a_systemd_service_allows_measuring),
		RIGGED(a_filter_against_measuring_costs_only_the_metrics),
		RIGGED(a_filter_that_comes_amid_a_measured_request_does_not_kill),
		RIGGED(a_program_that_could_confine_itself_unseen_is_not_measured),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
