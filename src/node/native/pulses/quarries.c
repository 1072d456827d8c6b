#include "node/native/pulses/quarries.h"

#include "base/clock.h"

/* A thread stops only once it leaves the kernel, and a long system call is the very thing to see.
 */
#define STOP_PATIENCE_NS (5 * NS_PER_S)
#define SWEEP_INTERVAL_NS NS_PER_S

void quarries_init(struct quarries *quarries, const struct wire_region *shared)
{
	quarries->shared = shared;
	quarries->modules = module_cache_new();
}

void quarries_free(struct quarries *quarries)
{
	vec_for_each(each, &quarries->opened)
		target_close(each->target);
	vec_free(&quarries->opened);
	module_cache_free(quarries->modules);
}

void quarries_admit(struct quarries *quarries, uint32_t slot, uint32_t serial, pid_t pid)
{
	wire_store(&quarries->admitted[slot], (uint64_t)serial << 32 | (uint32_t)pid);
}

pid_t quarries_pid(const struct quarries *quarries, uint32_t slot)
{
	uint64_t admission = wire_load(&quarries->admitted[slot]);
	bool is_current = admission >> 32 == wire_load(&quarries->shared->processes[slot].serial);
	return is_current ? (pid_t)(uint32_t)admission : 0;
}

pid_t quarries_last_pid(const struct quarries *quarries, uint32_t slot)
{
	const struct wire_process *process = &quarries->shared->processes[slot];
	if (wire_load(&process->serial))
		return quarries_pid(quarries, slot)
		               ?: (pid_t)(wire_load(&process->pid) & INT32_MAX);
	return (pid_t)(uint32_t)wire_load(&quarries->admitted[slot]);
}

struct target *quarries_open(struct quarries *quarries, uint32_t slot)
{
	uint64_t admission = wire_load(&quarries->admitted[slot]);
	struct error ignored;
	vec_for_each(each, &quarries->opened) {
		if (each->admission == admission)
			return target_refresh(each->target, &ignored) == -ESRCH ? NULL
			                                                        : each->target;
	}
	struct target *target = NULL;
	if (target_open((pid_t)(uint32_t)admission, quarries->modules, &target, &ignored))
		return NULL;
	target->patience_ns = STOP_PATIENCE_NS;
	vec_push(&quarries->opened, (struct quarry_target){ admission, target });
	return target;
}

void quarries_close_ended(struct quarries *quarries)
{
	if (monotonic_ns() - quarries->swept_ns < SWEEP_INTERVAL_NS)
		return;
	quarries->swept_ns = monotonic_ns();
	quarries_longest_pause_ns(quarries);
	size_t kept = 0;
	vec_for_each(each, &quarries->opened) {
		if (target_has_ended(each->target))
			target_close(each->target);
		else
			quarries->opened.items[kept++] = *each;
	}
	quarries->opened.count = kept;
}

int64_t quarries_longest_pause_ns(struct quarries *quarries)
{
	vec_for_each(each, &quarries->opened)
		quarries->longest_pause_ns =
			MAX(quarries->longest_pause_ns, each->target->longest_pause_ns);
	return quarries->longest_pause_ns;
}
