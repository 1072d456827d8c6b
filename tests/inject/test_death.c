/* Kills the injector at random moments, with its tracer, as the end of a container would. */
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/units.h"
#include "inject/proc.h"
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

static void kill_its_tracer(pid_t injector)
{
	tid_list children = { 0 };
	proc_children(injector, injector, &children);
	vec_for_each(child, &children)
		kill(*child, SIGKILL);
	vec_free(&children);
}

static void kill_an_injector(struct rig *rig, patch_list *patches, unsigned *seed)
{
	int lifeline[2];
	assert_int_equal(pipe(lifeline), 0);
	pid_t injector = fork();
	assert_true(injector >= 0);
	if (!injector)
		meddle_for_ever(rig, patches);
	sleep_ns(rand_r(seed) % LIFETIME_MAX_US * NS_PER_US);
	kill_its_tracer(injector);
	kill(injector, SIGKILL);
	int status;
	assert_int_equal(waitpid(injector, &status, 0), injector);
	assert_int_equal(status, SIGKILL);

	/* A tracer that had only just started finishes its job. */
	close(lifeline[1]);
	assert_int_equal(read(lifeline[0], &status, 1), 0);
	close(lifeline[0]);
}

static bool is_traced(pid_t pid)
{
	tid_list tids = { 0 };
	proc_threads(pid, &tids);
	bool is_any_traced = false;
	vec_for_each(tid, &tids)
		is_any_traced |= proc_number(pid, *tid, "status", "\nTracerPid:", 0) != 0;
	vec_free(&tids);
	return is_any_traced;
}

static void survive_deaths(struct rig *rig, const char *scene, unsigned seed)
{
	rig_start(rig, scene);
	patch_list patches = rig_all_patches(rig, true);
	for (size_t i = 0; i < DEATHS_PER_SUBJECT; i++)
		kill_an_injector(rig, &patches, &seed);
	AWAIT(target_read_maps(rig->target, &rig->err) == 0);
	AWAIT(!is_traced(rig->pid));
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
