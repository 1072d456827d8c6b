#include "checkup/measuring.h"

#include <unistd.h>

#include "base/clock.h"
#include "checkup/seccomp.h"
#include "wire/agent.h"
#include "wire/usage.h"

#define TRIALS 8
#define READINGS_PER_TRIAL 50
/* A reading is also checked and recorded, and rarely finds the caches as warm as in a trial. */
#define BOOKKEEPING_FACTOR 1.3

static int read_usage(void)
{
	return wire_usage_read(&(struct wire_usage){ 0 }) ? 0 : errno;
}

double measuring_cost_ns(void)
{
	struct task_status self;
	if (task_status_read(getpid(), &self) ||
	    (self.seccomp_mode && seccomp_try_in_child(read_usage)))
		return 0;

	int64_t fastest_ns = INT64_MAX;
	for (int trial = 0; trial < TRIALS; trial++) {
		int64_t start_ns = monotonic_ns();
		for (int i = 0; i < READINGS_PER_TRIAL; i++) {
			if (read_usage())
				return 0;
		}
		int64_t took_ns = monotonic_ns() - start_ns;
		fastest_ns = MIN(fastest_ns, took_ns);
	}
	return BOOKKEEPING_FACTOR * (double)fastest_ns / READINGS_PER_TRIAL;
}

bool measuring_counts_blocks(void)
{
	return access("/proc/self/io", F_OK) == 0;
}

/* Run-time libraries and libpythia make system calls by number, but not that one. */
static bool could_install_filter(const struct target *target)
{
	vec_for_each(mapped, &target->modules) {
		struct module *module = mapped->module;
		bool is_foreign =
			!module_is_system(module) && !mapped_export(mapped, WIRE_AGENT_SYMBOL);
		if (is_foreign &&
		    (module_imports(module, "prctl") || module_imports(module, "syscall")))
			return true;
	}
	return false;
}

int measuring_check(pid_t pid, bool is_watched, struct module_cache *cache)
{
	struct target *target;
	int rc = target_open(pid, cache, &target, &(struct error){ 0 });
	if (rc)
		return rc == -ESRCH || rc == -EAGAIN ? rc : -EPERM;

	task_list threads = { 0 };
	task_list_read(pid, &threads);
	if (!threads.count)
		rc = -ESRCH;
	else if (!is_watched && could_install_filter(target))
		rc = -EPERM;
	else
		rc = seccomp_check_measuring(target, &threads);
	vec_free(&threads);
	target_close(target);
	return rc;
}
