#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "node/outside/subjects.h"
#include "support/unit.h"

#define LOOKS_MAX 20000
#define PAUSE_NS (10 * NS_PER_MS)

static bool is_called(struct subjects *subjects, pid_t pid, const char *name)
{
	subjects_poll(subjects);
	subjects_image(subjects, pid);
	return subjects_resource(subjects, pid)->service == symbol_of(name);
}

TEST(a_child_gets_its_own_name_although_its_exec_was_missed)
{
	pid_t child;
	char *arguments[] = { "sleep", "600", NULL };
	assert_int_equal(posix_spawnp(&child, "sleep", NULL, NULL, arguments, NULL), 0);
	struct subjects subjects = { 0 };
	subjects_note_fork(&subjects, getpid(), child);
	bool had_parents_name = subjects_resource(&subjects, child)->service ==
	                        subjects_resource(&subjects, getpid())->service;

	for (int looks = 0; looks < LOOKS_MAX && !is_called(&subjects, child, "sleep"); looks++)
		sleep_ns(PAUSE_NS);
	bool has_own_name = is_called(&subjects, child, "sleep");
	kill(child, SIGKILL);
	waitpid(child, NULL, 0);
	subjects_free(&subjects);
	assert_true(had_parents_name);
	assert_true(has_own_name);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_child_gets_its_own_name_although_its_exec_was_missed),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
