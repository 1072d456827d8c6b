#include "checkup/surroundings.h"

#include <linux/capability.h>
#include <linux/magic.h>
#include <sys/vfs.h>

#include "wire/region.h"

#define MB 1000000
/* The region, and a generous allowance for libpythia and its islands. */
#define NEEDED_BYTES (sizeof(struct wire_region) + 32 * MB)
/* More than the vDSO and its data, which mlockall() leaves out. */
#define UNLOCKABLE_BYTES (256 * 1024)

void check_shadow_stack(const task_list *threads, check_list *checks)
{
	vec_for_each(thread, threads) {
		if (!thread->has_shadow_stack)
			continue;
		struct check *check = check_add(checks, "shadow stack", CHECK_REFUSED,
		                                "It has a shadow stack, which would take a probe "
		                                "for an attack and end it.");
		check_advise(check, "Restart it with GLIBC_TUNABLES=glibc.cpu.hwcaps=-SHSTK, or "
		                    "use Pythia's SDK.");
		return;
	}
}

void check_proc_is_mounted(pid_t pid, check_list *checks)
{
	struct statfs mounted;
	if (statfs(proc_path(pid, "root/proc").text, &mounted) == 0 &&
	    mounted.f_type == PROC_SUPER_MAGIC)
		return;
	struct check *check = check_add(
		checks, "file system", CHECK_REFUSED,
		"There is no /proc under its root, through which it would load libpythia.");
	check_advise(check,
	             "Mount /proc in its chroot or container, or start it with `pythia run`.");
}

/* The kernel does not show MCL_FUTURE, but without it a process soon has unlocked memory. */
static bool locks_all_memory(const struct task_status *process)
{
	return process->locked_bytes &&
	       process->locked_bytes + UNLOCKABLE_BYTES >= process->mapped_bytes;
}

void check_room_for_region(const struct task_status *process, check_list *checks)
{
	uint64_t space_limit = proc_limit(process->pid, "Max address space");
	uint64_t lock_limit = proc_limit(process->pid, "Max locked memory");
	bool is_lock_limited = locks_all_memory(process) && !task_is_capable(process, CAP_IPC_LOCK);
	uint64_t wanted_bytes = process->mapped_bytes + NEEDED_BYTES;
	double needed_gb = (double)NEEDED_BYTES / (1000 * MB);

	struct check *check;
	if (wanted_bytes > space_limit) {
		check = check_add(checks, "memory", CHECK_REFUSED,
		                  "Its RLIMIT_AS of %.0f MB has no room for Pythia's sparse region "
		                  "of %.1f GB.",
		                  (double)space_limit / MB, needed_gb);
		check_advise(check, "Raise the limit: sudo prlimit --pid %d --as=unlimited.",
		             process->pid);
	} else if (is_lock_limited && wanted_bytes > lock_limit) {
		check = check_add(checks, "memory", CHECK_REFUSED,
		                  "It locks all its memory (mlockall), and its RLIMIT_MEMLOCK of "
		                  "%.0f MB has no room for Pythia's sparse region of %.1f GB.",
		                  (double)lock_limit / MB, needed_gb);
		check_advise(check, "Raise the limit: sudo prlimit --pid %d --memlock=unlimited.",
		             process->pid);
	} else {
		check_add(checks, "memory", CHECK_PASSED,
		          "Its limits have room for Pythia's sparse region of %.1f GB.", needed_gb);
	}
}
