/* How the live plane starts, follows and stops a command. */
#include <signal.h>
#include <unistd.h>

#include "base/units.h"
#include "node/live_plane.h"
#include "support/unit.h"

/* The script says on this descriptor that it is ready. */
#define READY_FD 9
#define SAY_READY "echo >&9; "

static struct live_plane *live;
static struct warnings warnings;

static void start_script(const char *script, int64_t grace_ns)
{
	int ready[2];
	assert_int_equal(pipe(ready), 0);
	assert_int_equal(dup2(ready[1], READY_FD), READY_FD);
	struct live_plane_options options = {
		.argv = (char *[]){ "sh", "-c", (char *)script, NULL }, .grace_ns = grace_ns
	};
	assert_int_equal(live_plane_open(&options, &live, &(struct error){ 0 }), 0);
	close(READY_FD);
	close(ready[1]);
	assert_int_equal(read(ready[0], &(char){ 0 }, 1), 1);
	close(ready[0]);
}

static bool observe_is_last(void)
{
	struct plane *plane = live_plane_as_plane(live);
	struct observation seen;
	assert_int_equal(plane->observe(plane, &seen, &(struct error){ 0 }), 0);
	return seen.last;
}

static struct program_exit follow_to_end(void)
{
	while (!observe_is_last())
		continue;
	live_plane_warn(live, &warnings);
	return live_plane_exit(live);
}

static int tear_down(void **state __attribute__((unused)))
{
	live_plane_close(live);
	live = NULL;
	warnings_free(&warnings);
	return 0;
}

TEST(a_missing_command_is_an_error_that_names_it)
{
	struct live_plane_options options = { .argv = (char *[]){ "/no/such/program", NULL } };
	struct error err;
	assert_int_equal(live_plane_open(&options, &live, &err), -ENOENT);
	assert_string_equal(err.message, "cannot run /no/such/program: No such file or directory");
}

TEST(a_program_without_the_sdk_gives_its_status_and_a_warning)
{
	start_script(SAY_READY "exit 7", 0);
	struct program_exit end = follow_to_end();
	assert_true(end.ended && end.by_itself);
	assert_int_equal(end.status, 7);
	assert_int_equal(warnings.texts.count, 1);
	assert_non_null(strstr(warnings.texts.items[0], "no process loaded libpythia"));
}

TEST(stopping_reaches_the_children_too)
{
	start_script("sleep 600 & " SAY_READY "wait", 600 * NS_PER_S);
	live_plane_stop(live);
	struct program_exit end = follow_to_end();
	assert_false(end.by_itself);
	assert_int_equal(end.signal, SIGTERM);
	assert_int_equal(end.status, 128 + SIGTERM);
}

TEST(a_program_that_ignores_sigterm_is_killed)
{
	start_script("trap '' TERM; " SAY_READY "exec sleep 600", NS_PER_MS);
	live_plane_stop(live);
	assert_int_equal(follow_to_end().signal, SIGKILL);
	assert_non_null(strstr(*vec_last(&warnings.texts), "the program was killed"));
}

TEST(a_daemon_is_followed_after_the_command_has_ended)
{
	start_script("setsid sleep 600 & " SAY_READY, 0);
	while (!live_plane_exit(live).ended)
		assert_false(observe_is_last());
	assert_false(observe_is_last());
	live_plane_stop(live);
	assert_int_equal(follow_to_end().status, 0);
}

#define WITH_PLANE(test) cmocka_unit_test_teardown(test, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		WITH_PLANE(a_missing_command_is_an_error_that_names_it),
		WITH_PLANE(a_program_without_the_sdk_gives_its_status_and_a_warning),
		WITH_PLANE(stopping_reaches_the_children_too),
		WITH_PLANE(a_program_that_ignores_sigterm_is_killed),
		WITH_PLANE(a_daemon_is_followed_after_the_command_has_ended),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
