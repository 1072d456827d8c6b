/* The program goes on when the node is missing, stalls or dies. */
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "assemble/entries.h"
#include "node/intake.h"
#include "node/program.h"
#include "outline.h"
#include "rig.h"

#define FOREIGN "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01"
#define FLOOD_EVENTS 20000 /* about two rings' worth */
#define RETRY_US 10000

static void expect_inert(char *variable)
{
	const struct live_plane_options *options = channel_open();
	pid_t subject;
	assert_int_equal(posix_spawn(&subject, options->argv[0], NULL, NULL, options->argv,
	                             (char *[]){ variable, NULL }),
	                 0);
	channel_started();
	assert_string_equal(play("request"), "0 evaluated");
	assert_string_equal(play("send"), "");
	assert_string_equal(play("serve " FOREIGN), FOREIGN);
	assert_string_equal(play("fork_and_join"), "done");
	assert_string_equal(play("call_child"), "done");
	assert_string_equal(play("keep_errno"), "errno kept");
	channel_close();

	int status;
	assert_int_equal(waitpid(subject, &status, 0), subject);
	assert_int_equal(status, 0);
}

static void expect_warning_and_free(struct intake *intake, const char *text)
{
	struct warnings warnings = { 0 };
	intake_warn(intake, false, &warnings);
	assert_int_equal(warnings.texts.count, 1);
	assert_non_null(strstr(warnings.texts.items[0], text));
	warnings_free(&warnings);
	intake_close(intake);
	free(intake);
}

TEST(without_a_node_the_sdk_only_passes_on_a_traceparent)
{
	expect_inert(NULL);
	expect_inert(WIRE_REGION_VARIABLE "=nonsense");
	expect_inert(WIRE_REGION_VARIABLE "=0:1:1");
}

TEST(a_node_of_another_version_is_left_alone_and_warns)
{
	struct intake *intake = NEW(struct intake, 1);
	assert_int_equal(intake_open(intake, WIRE_CLOCK_MONOTONIC, &(struct error){ 0 }), 0);
	intake->region.shared->greeting.version++;
	fcntl(intake->region.fd, F_SETFD, 0);
	expect_inert(intake->region.variable);
	expect_warning_and_free(intake, "another version");
}

/* A node that drains only when the test says so, with every point on. */
static struct intake *start_stalled_node(struct program *program)
{
	struct error err;
	struct intake *intake = NEW(struct intake, 1);
	assert_int_equal(intake_open(intake, WIRE_CLOCK_MONOTONIC, &err), 0);
	intake->region.shared->lease_ticks = UINT64_MAX;
	assert_int_equal(program_start(program, channel_open(), &intake->region, &err), 0);
	channel_started();

	play("outside_a_request");
	catalog_service(&intake->catalog, 0);
	catalog_refresh(&intake->catalog);
	for (uint32_t i = 0; i < intake->catalog.points.count; i++)
		catalog_switch(&intake->catalog, (struct point_switch){ .point = i, .on = true });
	return intake;
}

TEST(a_full_ring_drops_and_counts_and_only_whole_requests_arrive)
{
	struct program program = { 0 };
	struct intake *intake = start_stalled_node(&program);
	play("flood 1");
	play("flood %d", FLOOD_EVENTS);
	intake_round(intake);
	/* Each event is a record, and so is the second request's end, which was dropped. */
	uint64_t dropped = intake->region.shared->dropped;
	assert_in_range(dropped, FLOOD_EVENTS / 4, FLOOD_EVENTS);
	assert_int_equal(intake->records + dropped, 2 + FLOOD_EVENTS + 2);

	intake->region.shared->lease_ticks = UINT64_MAX;
	play("flood 2");
	channel_close();
	assert_true(program_wait(&program, INT64_MAX));
	intake_finish(intake);

	struct trace_set set = { 0 };
	assembler_take(intake->assembler, &set);
	entries_assemble(&set);
	assert_string_equal(outline(set.traces.items, set.traces.count),
	                    "request(@event); request(@event @event)");
	trace_set_free(&set);
	expect_warning_and_free(intake, "1 request left out");
}

__attribute__((noreturn)) static void be_node(const struct live_plane_options *options)
{
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (live_plane_open(options, &rig.live, &(struct error){ 0 }))
		_exit(EXIT_FAILURE);
	rig_switch(NULL, "inner", true, 0);
	rig_switch(NULL, "rows", true, 0);
	for (;;)
		pause();
}

static void play_until(const char *answer)
{
	while (strcmp(play("request"), answer) != 0)
		usleep(RETRY_US);
}

TEST(when_the_node_dies_recording_stops_and_the_program_goes_on)
{
	const struct live_plane_options *options = channel_open();
	pid_t node = fork();
	assert_true(node >= 0);
	if (!node)
		be_node(options);
	channel_started();

	play_until("1 evaluated");
	kill(node, SIGKILL);
	assert_int_equal(waitpid(node, NULL, 0), node);
	play_until("0 evaluated");
	assert_string_equal(play("requests 100000"), "0");
	assert_string_equal(play("serve " FOREIGN), FOREIGN);
	assert_string_equal(play("call_program serve"), "done");
	channel_close();
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(without_a_node_the_sdk_only_passes_on_a_traceparent),
		cmocka_unit_test(a_node_of_another_version_is_left_alone_and_warns),
		cmocka_unit_test(a_full_ring_drops_and_counts_and_only_whole_requests_arrive),
		cmocka_unit_test(when_the_node_dies_recording_stops_and_the_program_goes_on),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
