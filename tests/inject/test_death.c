/* Kills the injector at random moments. */
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/units.h"
#include "rig.h"

#define LIFETIME_MAX_US 8000
#define DEATHS_PER_SUBJECT 4

static _Noreturn void meddle_for_ever(struct rig *rig, patch_list *patches)
{
	for (;;) {
		agent_inject(rig->target, rig->library_fd, rig->region.fd, &rig->err);
		patches_set(rig->target, patches->items, patches->count, &rig->err);
		patches_set(rig->target, NULL, 0, &rig->err);
	}
}

static void kill_an_injector(struct rig *rig, patch_list *patches, unsigned *seed)
{
	pid_t injector = fork();
	assert_true(injector >= 0);
	if (!injector)
		meddle_for_ever(rig, patches);
	sleep_ns(rand_r(seed) % LIFETIME_MAX_US * NS_PER_US);
	kill(injector, SIGKILL);
	int status;
	assert_int_equal(waitpid(injector, &status, 0), injector);
	assert_int_equal(status, SIGKILL);
}

static void survive_deaths(struct rig *rig, const char *scene, unsigned seed)
{
	rig_start(rig, scene);
	patch_list patches = rig_all_patches(rig, true);
	for (size_t i = 0; i < DEATHS_PER_SUBJECT; i++)
		kill_an_injector(rig, &patches, &seed);
	AWAIT(target_read_maps(rig->target, &rig->err) == 0);
	rig_inject(rig);
	rig_restore(rig);
	assert_true(rig_patch(rig, &patches) > 0);
	rig_restore(rig);
	vec_free(&patches);
}

TEST(a_computing_program_survives)
{
	for (size_t i = 0; i < rig_rounds(10); i++) {
		struct rig rig;
		survive_deaths(&rig, "spin", i);
		rig_kill(&rig, SIGTERM, 0);
	}
}

TEST(a_busy_program_survives)
{
	for (size_t i = 0; i < rig_rounds(10); i++) {
		struct rig rig;
		survive_deaths(&rig, "busy-selecting", i);
		rig_finish(&rig);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_computing_program_survives),
		cmocka_unit_test(a_busy_program_survives),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
