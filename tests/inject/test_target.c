/* All without the privilege to open /proc/PID/map_files. */
#include <fcntl.h>
#include <linux/capability.h>
#include <stdio.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "inject/mapped_file.h"
#include "rig.h"

static int drop_privilege(void **state)
{
	(void)state;
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3];
	if (syscall(SYS_capget, &header, sets) != 0)
		return -1;
	sets[CAP_TO_INDEX(CAP_SYS_ADMIN)].effective &= ~CAP_TO_MASK(CAP_SYS_ADMIN);
	sets[CAP_TO_INDEX(CAP_CHECKPOINT_RESTORE)].effective &=
		~CAP_TO_MASK(CAP_CHECKPOINT_RESTORE);
	return (int)syscall(SYS_capset, &header, sets);
}

static void replace_file(const char *path, const char *source)
{
	unlink(path);
	int from = open(source, O_RDONLY), to = open(path, O_WRONLY | O_CREAT | O_EXCL, 0700);
	assert_true(sendfile(to, from, NULL, 1 << 30) > 0);
	close(from);
	close(to);
}

TEST(a_new_library_is_noticed)
{
	struct rig rig;
	rig_start(&rig, "idle");
	struct target *target = rig.target;
	assert_true(target->modules.items[0].is_program);
	assert_ptr_equal(target_module_at(target, target_export(target, "read")),
	                 target_libc(target));
	assert_int_equal(target_export(target, "cbrt"), 0);
	uint32_t revision = target->revision;
	MUST(target_read_maps(target, &rig.err), &rig.err);
	assert_int_equal(target->revision, revision);

	assert_int_equal(write(rig.to_subject, "l", 1), 1);
	rig_await_answer(&rig);
	MUST(target_refresh(target, &rig.err), &rig.err);
	assert_true(target->revision > revision);
	assert_int_not_equal(target_export(target, "cbrt"), 0);
	rig_finish(&rig);
}

TEST(a_replaced_program_is_read_as_it_was)
{
	char path[sizeof(SUBJECT_PATH) + 16];
	snprintf(path, sizeof(path), "%s.%d", SUBJECT_PATH, getpid());
	replace_file(path, SUBJECT_PATH);
	struct rig rig;
	rig_start_program(&rig, path, "idle");
	replace_file(path, LIBRARY_PATH);
	rig_reopen(&rig);
	unlink(path);
	assert_int_equal(rig.target->agent, 0);
	assert_true(rig_code_is_original(&rig));
	rig_finish(&rig);
}

TEST(an_injected_agent_is_found_again)
{
	struct rig rig;
	rig_start(&rig, "idle");
	rig_inject(&rig);
	uint64_t agent = rig.target->agent;
	rig_reopen(&rig);
	assert_int_equal(rig.target->agent, agent);
	rig_finish(&rig);
}

static uint64_t count_reads(void)
{
	return proc_number(getpid(), gettid(), "io", "syscr:", 0);
}

/* Those of Pythia grow with its targets, so a family of processes would cost their square. */
TEST(a_file_is_known_without_a_look_at_our_own_mappings)
{
	struct rig rig;
	rig_start(&rig, "idle");
	const struct mapping *code = maps_at(&rig.target->maps, rig.target->modules.items[0].start);
	struct stat file;
	assert_int_equal(stat(SUBJECT_PATH, &file), 0);
	uint64_t first = count_reads(), before = count_reads();
	int fd = mapped_file_open(rig.target, code);
	uint64_t after = count_reads();
	assert_true(fd >= 0);
	close(fd);
	bool numbers_agree = file.st_ino == code->inode &&
	                     file.st_dev == makedev(code->device >> 32, (uint32_t)code->device);
	rig_finish(&rig);
	if (!first || !numbers_agree)
		skip();
	assert_int_equal(after - before, before - first);
}

TEST(bad_input_gets_an_error)
{
	struct rig rig;
	rig_start(&rig, "idle");
	struct target *none;
	assert_int_equal(target_open(INT32_MAX, rig.cache, &none, &rig.err), -ESRCH);
	char byte;
	assert_int_equal(target_read(rig.target, 0, &byte, 1), -EFAULT);
	rig_inject(&rig);
	uint32_t too_many = WIRE_SLOTS + 1;
	uint64_t slot_count = rig.target->agent + offsetof(struct wire_agent, slot_count);
	assert_int_equal(target_write(rig.target, slot_count, &too_many, sizeof(too_many)), 0);
	assert_int_equal(patches_set(rig.target, NULL, 0, &rig.err), -EPROTO);
	rig_finish(&rig);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_new_library_is_noticed),
		cmocka_unit_test(a_replaced_program_is_read_as_it_was),
		cmocka_unit_test(an_injected_agent_is_found_again),
		cmocka_unit_test(a_file_is_known_without_a_look_at_our_own_mappings),
		cmocka_unit_test(bad_input_gets_an_error),
	};
	return cmocka_run_group_tests(tests, drop_privilege, NULL);
}
