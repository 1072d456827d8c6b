#include <signal.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "rig.h"

static uint32_t count_slots(const struct rig *rig)
{
	uint32_t count;
	uint64_t address = rig->target->agent + offsetof(struct wire_agent, slot_count);
	assert_int_equal(target_read(rig->target, address, &count, sizeof(count)), 0);
	return count;
}

static patch_list start_with_agent(struct rig *rig, const char *scene)
{
	rig_start(rig, scene);
	rig_inject(rig);
	return rig_all_patches(rig, false);
}

TEST(a_new_node_takes_over_slots_and_undoes_patches)
{
	struct rig rig;
	patch_list patches = start_with_agent(&rig, "idle");
	size_t placed = rig_patch(&rig, &patches);
	assert_true(placed > patches.count * 9 / 10);
	assert_false(rig_code_is_original(&rig));
	uint32_t slots = count_slots(&rig);
	rig_ping(&rig);

	rig_reopen(&rig);
	vec_for_each(mapping, &rig.target->maps.mappings)
		assert_int_not_equal(mapping->protection & (PROT_WRITE | PROT_EXEC),
		                     PROT_WRITE | PROT_EXEC);
	assert_int_equal(rig_patch(&rig, &patches), placed);
	assert_int_equal(rig.target->longest_pause_ns, 0);
	rig_restore(&rig);
	assert_int_equal(rig_patch(&rig, &patches), placed);
	assert_int_equal(count_slots(&rig), slots);
	vec_free(&patches);
	rig_finish(&rig);
}

TEST(a_busy_program_survives_rounds_of_patching)
{
	struct rig rig;
	rig_start(&rig, "busy");
	int64_t longest_ns = 0;
	for (size_t i = 0; i < rig_rounds(20); i++) {
		rig_reopen(&rig);
		rig_inject(&rig);
		patch_list patches = rig_all_patches(&rig, i % 2);
		assert_true(rig_patch(&rig, &patches) > patches.count * 3 / 4);
		rig_ping(&rig);
		rig_restore(&rig);
		longest_ns = MAX(longest_ns, rig.target->longest_pause_ns);
		vec_free(&patches);
	}
	print_message("the longest pause was %.2f ms\n", (double)longest_ns / 1e6);
	rig_finish(&rig);
}

TEST(an_overlap_and_changed_code_are_left_out)
{
	struct rig rig;
	patch_list all = start_with_agent(&rig, "idle");
	struct patch patches[] = { all.items[0], all.items[0], all.items[1] };
	uint64_t changed = patches[2].window.start + patches[2].module.bias;
	uint8_t trap = 0xcc, now;
	assert_int_equal(target_write(rig.target, changed, &trap, 1), 0);
	MUST(patches_set(rig.target, patches, ARRAY_LEN(patches), &rig.err), &rig.err);
	assert_true(patches[0].is_placed);
	assert_false(patches[1].is_placed);
	assert_false(patches[2].is_placed);
	MUST(patches_set(rig.target, NULL, 0, &rig.err), &rig.err);
	assert_int_equal(target_read(rig.target, changed, &now, 1), 0);
	assert_int_equal(now, trap);
	vec_free(&all);
	rig_kill(&rig, SIGKILL, SIGKILL);
}

TEST(a_window_with_a_thread_inside_is_left_out)
{
	struct rig rig;
	rig_start(&rig, "pause");
	rig_inject(&rig);
	struct system_call call;
	AWAIT(proc_system_call(rig.pid, rig.pid, &call) && call.number == SYS_pause);
	/* The system call, and the comparison after it. */
	const struct mapped_module *libc = target_libc(rig.target);
	struct patch patch = {
		WIRE_SLOT_ENTRY, *libc, { call.pc - 2 - libc->bias, .length = 8 }, .probe = 1
	};
	MUST(patches_set(rig.target, &patch, 1, &rig.err), &rig.err);
	assert_int_equal(count_slots(&rig), 1);
	assert_false(patch.is_placed);
	assert_true(rig_code_is_original(&rig));
	rig_kill(&rig, SIGKILL, SIGKILL);
}

TEST(a_stopped_process_is_patched_and_stays_stopped)
{
	struct rig rig;
	patch_list patches = start_with_agent(&rig, "spin");
	kill(rig.pid, SIGSTOP);
	AWAIT(rig_state(&rig) == 'T');
	assert_true(rig_patch(&rig, &patches) > 0);
	AWAIT(rig_state(&rig) == 'T');
	rig_restore(&rig);
	AWAIT(rig_state(&rig) == 'T');
	kill(rig.pid, SIGCONT);
	vec_free(&patches);
	rig_kill(&rig, SIGTERM, 0);
}

TEST(a_process_whose_leader_has_ended_is_patched)
{
	struct rig rig;
	rig_start(&rig, "zombie-leader");
	AWAIT(rig_state(&rig) == 'Z');
	int status;
	AWAIT((status = agent_inject(rig.target, rig.library_fd, rig.region.fd, &rig.err)) !=
	      -EAGAIN);
	if (status == -EINVAL) { /* no thread has a pidfd before Linux 6.9 */
		rig_finish(&rig);
		skip();
	}
	MUST(status, &rig.err);
	patch_list patches = rig_all_patches(&rig, false);
	assert_true(rig_patch(&rig, &patches) > 0);
	rig_ping(&rig);
	rig_restore(&rig);
	vec_free(&patches);
	rig_finish(&rig);
}

TEST(an_exec_amid_a_stop_goes_through)
{
	for (size_t i = 0; i < rig_rounds(10); i++) {
		struct rig rig;
		patch_list patches = start_with_agent(&rig, "crowd");
		rig_patch(&rig, &patches);
		assert_int_equal(write(rig.to_subject, "x", 1), 1);
		size_t count = 0;
		while (patches_set(rig.target, patches.items, count, &rig.err) != -ESRCH)
			count = !count;
		rig_await_answer(&rig);
		vec_free(&patches);
		rig_finish(&rig);
	}
}

static void expect_no_stop(const char *scene, long system_call)
{
	struct rig rig;
	rig_start(&rig, scene);
	AWAIT(rig_has_thread_in(&rig, system_call) && rig_has_thread_in(&rig, SYS_epoll_wait));
	rig_inject(&rig);
	patch_list patches = rig_all_patches(&rig, false);
	assert_int_equal(patches_set(rig.target, patches.items, patches.count, &rig.err), -EAGAIN);
	assert_true(rig_code_is_original(&rig));
	assert_true(rig_has_thread_in(&rig, system_call));
	vec_free(&patches);
	rig_finish(&rig);
}

TEST(a_write_is_not_cut_short)
{
	expect_no_stop("blocked-writer", SYS_write);
}

TEST(a_vfork_child_is_waited_for)
{
	expect_no_stop("vfork", SYS_vfork);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_new_node_takes_over_slots_and_undoes_patches),
		cmocka_unit_test(a_busy_program_survives_rounds_of_patching),
		cmocka_unit_test(an_overlap_and_changed_code_are_left_out),
		cmocka_unit_test(a_window_with_a_thread_inside_is_left_out),
		cmocka_unit_test(a_stopped_process_is_patched_and_stays_stopped),
		cmocka_unit_test(a_process_whose_leader_has_ended_is_patched),
		cmocka_unit_test(an_exec_amid_a_stop_goes_through),
		cmocka_unit_test(a_write_is_not_cut_short),
		cmocka_unit_test(a_vfork_child_is_waited_for),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
