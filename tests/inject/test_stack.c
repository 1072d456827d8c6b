#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "inject/stack.h"
#include "rig.h"

static bool say(void *answer)
{
	return *(bool *)answer;
}

static int sample(struct rig *rig, pid_t tid, bool is_wanted, struct stack *out)
{
	return stack_sample(rig->target, tid, say, &is_wanted, out);
}

/* Whether its functions in the program, innermost first, are these. All else must be libc. */
static bool shows(const struct rig *rig, const struct stack *stack, const char *expected)
{
	struct buffer names = { 0 };
	for (size_t i = 0; i < stack->depth; i++) {
		const struct mapped_module *mapped =
			target_module_at(rig->target, stack->addresses[i]);
		if (!mapped || !mapped->is_program) {
			assert_ptr_equal(mapped, target_libc(rig->target));
			continue;
		}
		uint64_t address = stack->addresses[i] - mapped->bias - (i > 0);
		const struct function *function = module_function_at(mapped->module, address);
		buffer_printf(&names, "%s ", function ? function->name->text : "?");
	}
	bool is_shown = slice_is(buffer_slice(&names), expected);
	buffer_free(&names);
	return is_shown;
}

TEST(a_sleeping_thread_is_sampled_without_a_stop)
{
	struct rig rig;
	struct stack stack;
	rig_start(&rig, "pause");
	AWAIT(rig_has_thread_in(&rig, SYS_pause));
	assert_int_equal(sample(&rig, rig.pid, false, &stack), -EAGAIN);
	assert_int_equal(sample(&rig, rig.pid, true, &stack), 0);
	assert_true(shows(&rig, &stack, "scene_pause main _start "));
	assert_int_equal(rig.target->longest_pause_ns, 0);
	assert_int_equal(sample(&rig, getpid(), true, &stack), -EAGAIN);
	rig_kill(&rig, SIGKILL, SIGKILL);
}

TEST(a_running_thread_is_sampled)
{
	struct rig rig;
	struct stack stack;
	rig_start(&rig, "spin");
	assert_int_equal(sample(&rig, rig.pid, false, &stack), -EAGAIN);
	AWAIT(sample(&rig, rig.pid, true, &stack) == 0 &&
	      shows(&rig, &stack, "add_long_doubles compute scene_spin main _start "));
	rig_kill(&rig, SIGTERM, 0);
}

TEST(probes_do_not_show)
{
	struct rig rig;
	struct stack before, after;
	rig_start(&rig, "pause");
	rig_inject(&rig);
	AWAIT(rig_has_thread_in(&rig, SYS_pause) && sample(&rig, rig.pid, true, &before) == 0);
	patch_list patches = rig_all_patches(&rig, false);
	rig_patch(&rig, &patches);
	kill(rig.pid, SIGUSR1);
	rig_await_answer(&rig);
	AWAIT(rig_has_thread_in(&rig, SYS_pause) && sample(&rig, rig.pid, true, &after) == 0);

	struct system_call call;
	uint64_t return_address;
	assert_true(proc_system_call(rig.pid, rig.pid, &call));
	assert_int_equal(target_read(rig.target, call.sp, &return_address, sizeof(uint64_t)), 0);
	assert_int_not_equal(return_address, before.addresses[1]);
	assert_int_equal(after.depth, before.depth);
	assert_memory_equal(after.addresses, before.addresses, before.depth * sizeof(uint64_t));
	vec_free(&patches);
	rig_kill(&rig, SIGKILL, SIGKILL);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_sleeping_thread_is_sampled_without_a_stop),
		cmocka_unit_test(a_running_thread_is_sampled),
		cmocka_unit_test(probes_do_not_show),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
