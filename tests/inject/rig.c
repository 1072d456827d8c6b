#include "rig.h"

#include <dirent.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/units.h"

#define PATIENCE_NS (20 * NS_PER_S)

void rig_keep_waiting(int64_t since_ns, const char *condition)
{
	if (monotonic_ns() - since_ns > PATIENCE_NS)
		fail_msg("waited in vain for %s", condition);
	sleep_ns(200 * NS_PER_US);
}

static void spawn_subject(struct rig *rig, const char *program, const char *scene)
{
	int input[2], output[2];
	assert_int_equal(pipe2(input, O_CLOEXEC), 0);
	assert_int_equal(pipe2(output, O_CLOEXEC), 0);
	posix_spawn_file_actions_t actions;
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, input[0], STDIN_FILENO);
	posix_spawn_file_actions_adddup2(&actions, output[1], STDOUT_FILENO);
	char *arguments[] = { "subject", (char *)scene, NULL };
	assert_int_equal(posix_spawn(&rig->pid, program, &actions, NULL, arguments, NULL), 0);
	posix_spawn_file_actions_destroy(&actions);
	close(input[0]);
	close(output[1]);
	rig->to_subject = input[1];
	rig->from_subject = output[0];
}

void rig_start(struct rig *rig, const char *scene)
{
	rig_start_program(rig, SUBJECT_PATH, scene);
}

void rig_start_program(struct rig *rig, const char *program, const char *scene)
{
	*rig = (struct rig){ .cache = module_cache_new() };
	signal(SIGPIPE, SIG_IGN);
	spawn_subject(rig, program, scene);
	rig_await_answer(rig);
	MUST(region_open(&rig->region, WIRE_CLOCK_MONOTONIC, &rig->err), &rig->err);
	MUST(agent_library_open(LIBRARY_PATH, &rig->library_fd, &rig->err), &rig->err);
	rig_reopen(rig);
}

void rig_reopen(struct rig *rig)
{
	target_close(rig->target);
	/* A leader that is ending has no memory, a moment before it shows as a zombie. */
	int status;
	AWAIT((status = target_open(rig->pid, rig->cache, &rig->target, &rig->err)) != -EAGAIN &&
	      status != -ESRCH);
	MUST(status, &rig->err);
}

void rig_kill(struct rig *rig, int signal, int expected_wait_status)
{
	kill(rig->pid, signal);
	close(rig->to_subject);
	int status;
	AWAIT(waitpid(rig->pid, &status, WNOHANG) == rig->pid);
	assert_int_equal(status, expected_wait_status);
	close(rig->from_subject);
	close(rig->library_fd);
	region_close(&rig->region);
	target_close(rig->target);
	module_cache_free(rig->cache);
}

void rig_finish(struct rig *rig)
{
	rig_ping(rig);
	rig_kill(rig, 0, 0);
}

void rig_await_answer(struct rig *rig)
{
	struct pollfd answer = { .fd = rig->from_subject, .events = POLLIN };
	assert_int_equal(poll(&answer, 1, PATIENCE_NS / NS_PER_MS), 1);
	char byte;
	assert_int_equal(read(rig->from_subject, &byte, 1), 1);
}

void rig_ping(struct rig *rig)
{
	assert_int_equal(write(rig->to_subject, ".", 1), 1);
	rig_await_answer(rig);
}

bool rig_has_thread_in(const struct rig *rig, long system_call)
{
	tid_list tids = { 0 };
	proc_threads(rig->pid, &tids);
	bool is_found = false;
	vec_for_each(tid, &tids) {
		struct system_call call;
		is_found |= proc_system_call(rig->pid, *tid, &call) && call.number == system_call;
	}
	vec_free(&tids);
	return is_found;
}

char rig_state(const struct rig *rig)
{
	struct proc_stat stat;
	assert_int_equal(proc_stat(rig->pid, rig->pid, &stat), 0);
	return stat.state;
}

uint64_t rig_count_sleeps(const struct rig *rig)
{
	return proc_number(rig->pid, rig->pid, "status", "\nvoluntary_ctxt_switches:", 0);
}

size_t rig_count_descriptors(const struct rig *rig)
{
	char path[32];
	snprintf(path, sizeof(path), "/proc/%d/fd", rig->pid);
	DIR *folder = opendir(path);
	size_t count = 0;
	while (folder && readdir(folder))
		count++;
	if (folder)
		closedir(folder);
	assert_true(count > 0);
	return count;
}

void rig_inject(struct rig *rig)
{
	int status;
	AWAIT((status = agent_inject(rig->target, rig->library_fd, rig->region.fd, &rig->err)) !=
	      -EAGAIN);
	MUST(status, &rig->err);
}

static void add_patch(patch_list *patches, const struct mapped_module *program,
                      enum wire_slot_kind kind, struct window window)
{
	if (!window.obstacle)
		vec_push(patches, (struct patch){ kind, *program, window, .probe = 1 });
}

patch_list rig_all_patches(const struct rig *rig, bool with_entries)
{
	const struct mapped_module *program = &rig->target->modules.items[0];
	patch_list patches = { 0 };
	size_t count;
	const struct function *functions = module_functions(program->module, &count);
	for (const struct function *function = functions; function < functions + count;
	     function++) {
		if (function->whole != function)
			continue;
		if (with_entries)
			add_patch(&patches, program, WIRE_SLOT_ENTRY,
			          site_of_entry(program->module, function));
		size_t site_count;
		const struct call_site *sites = sites_in(program->module, function, &site_count);
		for (size_t i = 0; i < site_count; i++) {
			if (!sites[i].is_tail)
				add_patch(&patches, program, WIRE_SLOT_CALL, sites[i].window);
		}
	}
	assert_true(patches.count > 50);
	return patches;
}

size_t rig_patch(struct rig *rig, patch_list *patches)
{
	int status;
	AWAIT((status = patches_set(rig->target, patches->items, patches->count, &rig->err)) !=
	      -EAGAIN);
	MUST(status, &rig->err);
	size_t placed = 0;
	vec_for_each(patch, patches)
		placed += patch->is_placed;
	return placed;
}

void rig_restore(struct rig *rig)
{
	rig_patch(rig, &(patch_list){ 0 });
	assert_true(rig_code_is_original(rig));
}

bool rig_code_is_original(const struct rig *rig)
{
	bool is_original = true;
	vec_for_each(mapped, &rig->target->modules) {
		struct slice file = module_code(mapped->module, mapped->start - mapped->bias);
		assert_true(file.length > 0);
		char *code = NEW(char, file.length);
		assert_int_equal(target_read(rig->target, mapped->start, code, file.length), 0);
		is_original &= slice_equals(file, (struct slice){ code, file.length });
		free(code);
	}
	return is_original;
}

size_t rig_rounds(size_t usual)
{
	const char *wanted = getenv("PYTHIA_TEST_ROUNDS");
	return wanted ? strtoul(wanted, NULL, 10) : usual;
}
