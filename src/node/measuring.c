#include "node/measuring.h"

#include "base/units.h"
#include "checkup/measuring.h"

void measuring_free(struct measuring *measuring)
{
	module_cache_free(measuring->modules);
}

static void prepare(struct measuring *measuring)
{
	measuring->is_prepared = true;
	measuring->modules = module_cache_new();
	measuring->reading_cost_ns = (uint32_t)measuring_cost_ns();
	measuring->counts_blocks = measuring_counts_blocks();
}

void measuring_switch(struct measuring *measuring, struct wire_region *shared, bool on,
                      uint8_t sample_shift)
{
	if (on && !measuring->is_prepared)
		prepare(measuring);
	if (on)
		measuring->sample_shift = MIN(sample_shift, WIRE_SAMPLE_DEPTH_MAX);
	wire_store(&shared->measuring_gate,
	           wire_gate(on && measuring->reading_cost_ns, measuring->sample_shift));
}

void measuring_charge(struct measuring *measuring, uint32_t cost_ns)
{
	measuring->cost_ns += cost_ns;
	measuring->unsampled_cost_ns += (double)((uint64_t)cost_ns << measuring->sample_shift);
}

plea_list measuring_list_pleas(const struct measuring *measuring, const struct roster *roster)
{
	const struct wire_region *shared = roster->catalog->region->shared;
	plea_list pleas = { 0 };
	for (uint16_t slot = 0; measuring->reading_cost_ns && slot < WIRE_PROCESSES; slot++) {
		const struct member *member = &roster->members[slot];
		if (!member->is_visible)
			continue;
		union wire_plea wire = { .bits = wire_load(&shared->processes[slot].plea) };
		if (wire.serial == member->serial && wire.bits != measuring->answered_pleas[slot])
			vec_push(&pleas, (struct plea){ wire, slot, member->pid });
	}
	return pleas;
}

void measuring_answer(struct measuring *measuring, struct wire_region *shared, struct plea plea)
{
	int rc = measuring_check(plea.pid, plea.wire.is_watched, measuring->modules);
	if (rc != -EAGAIN)
		measuring->answered_pleas[plea.slot] = plea.wire.bits;
	if (!rc)
		wire_store(&shared->processes[plea.slot].granted_plea, plea.wire.bits);
	if (rc == -EPERM && measuring->refused_serials[plea.slot] != plea.wire.serial) {
		measuring->refused_serials[plea.slot] = plea.wire.serial;
		measuring->refused_count++;
	}
}

void measuring_warn(const struct measuring *measuring, struct warnings *warnings)
{
	if (measuring->is_prepared && !measuring->reading_cost_ns)
		warnings_add(warnings, "no CPU time or page faults were measured: getrusage or the "
		                       "threads' CPU clock is refused here");
	if (measuring->refused_count)
		warnings_add(warnings,
		             "CPU time and page faults are missing for %s process%s, where a "
		             "seccomp filter might forbid getrusage or clock_gettime",
		             count_text(measuring->refused_count).text,
		             measuring->refused_count == 1 ? "" : "es");
}
