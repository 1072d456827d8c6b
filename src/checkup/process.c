/* The order of a process's checks. Each stage needs the one before it to have passed. */
#include "checkup/access.h"
#include "checkup/program.h"
#include "checkup/seccomp.h"
#include "checkup/surroundings.h"

static void check_inside(const struct task_status *process, const task_list *threads,
                         struct module_cache *cache, bool has_agent, check_list *checks)
{
	struct target *target = check_open_target(process->pid, cache, checks);
	if (!target)
		return;
	check_language(target, checks);
	if (!has_agent) {
		check_linking(target, checks);
		check_proc_is_mounted(process->pid, checks);
		check_room_for_region(process, checks);
	}
	check_shadow_stack(threads, checks);
	check_seccomp(target, threads, has_agent, checks);
	target_close(target);
}

void checkup_process(pid_t pid, struct module_cache *cache, bool has_agent, check_list *checks)
{
	struct task_status process;
	if (!check_exists(pid, &process, checks) || !check_identity(&process, checks))
		return;

	task_list threads = { 0 };
	task_list_read(pid, &threads);
	if (check_permission(&process, &threads, checks) && check_architecture(pid, checks))
		check_inside(&process, &threads, cache, has_agent, checks);
	vec_free(&threads);
}
