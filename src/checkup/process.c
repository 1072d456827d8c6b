/* The order of a process's checks. Each stage needs the one before it to have passed. */
#include <unistd.h>

#include "checkup/access.h"
#include "checkup/program.h"
#include "checkup/seccomp.h"
#include "checkup/surroundings.h"

struct manner {
	bool has_agent, may_stop;
};

static void check_inside(const struct task_status *process, const task_list *threads,
                         struct module_cache *cache, struct manner manner, check_list *checks)
{
	struct target *target = check_open_target(process->pid, cache, checks);
	if (!target)
		return;
	check_language(target, checks);
	if (!manner.has_agent) {
		check_linking(target, checks);
		check_proc_is_mounted(process->pid, checks);
		check_room_for_region(process, checks);
	}
	check_shadow_stack(threads, checks);
	if (manner.may_stop)
		check_seccomp(target, threads, manner.has_agent, checks);
	else
		check_seccomp_unstopped(target, threads, checks);
	target_close(target);
}

static void check_process(pid_t pid, struct module_cache *cache, struct manner manner,
                          check_list *checks)
{
	struct task_status process;
	if (!check_exists(pid, &process, checks) || !check_identity(&process, checks))
		return;

	task_list threads = { 0 };
	task_list_read(pid, &threads);
	if (check_permission(&process, &threads, checks) && check_architecture(pid, checks))
		check_inside(&process, &threads, cache, manner, checks);
	vec_free(&threads);
}

void checkup_process(pid_t pid, struct module_cache *cache, bool has_agent, check_list *checks)
{
	check_process(pid, cache, (struct manner){ has_agent, .may_stop = true }, checks);
}

void checkup_process_unstopped(pid_t pid, struct module_cache *cache, check_list *checks)
{
	check_process(pid, cache, (struct manner){ .may_stop = false }, checks);
}

void checkup_from_outside(pid_t pid, check_list *checks)
{
	struct task_status process;
	if (!check_exists(pid, &process, checks) || !check_identity(&process, checks))
		return;
	/* A program that cannot be read only lacks its functions' names. */
	if (access(proc_path(pid, "exe").text, R_OK) == 0)
		check_architecture(pid, checks);
}
