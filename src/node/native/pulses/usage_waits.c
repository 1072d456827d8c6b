#include "node/native/pulses/usage_waits.h"

#include "base/units.h"

#define USAGE_GRAIN_NS (20 * NS_PER_MS) /* a few ticks, by which the counts may lag */
/* Under a hypervisor, which has to find the page too. */
#define FAULT_COST_MAX_NS (50 * NS_PER_US)

void waits_allow_for_short_sleeps(int64_t waits_ns[static WAIT_KIND_COUNT],
                                  struct thread_usage first, struct thread_usage last,
                                  int64_t between_ns)
{
	double all_ns = 0;
	for (enum wait_kind kind = 0; kind < WAIT_KIND_COUNT; kind++)
		all_ns += (double)waits_ns[kind];
	double awake_ns = (double)(last.cpu_ns + last.runqueue_ns) -
	                  (double)(first.cpu_ns + first.runqueue_ns);
	if (!waits_ns[WAIT_DISK] || awake_ns <= 0 || between_ns < USAGE_GRAIN_NS)
		return;
	int64_t missed_ns = waits_ns[WAIT_CPU] - (int64_t)(all_ns * awake_ns / (double)between_ns);
	waits_ns[WAIT_CPU] -= MAX(missed_ns, 0);
	waits_ns[WAIT_DISK] += MAX(missed_ns, 0);
}

void waits_divide_running(int64_t waits_ns[static WAIT_KIND_COUNT], struct thread_usage first,
                          struct thread_usage last)
{
	if (last.cpu_ns < first.cpu_ns || last.runqueue_ns < first.runqueue_ns)
		return;
	double cpu_ns = (double)(last.cpu_ns - first.cpu_ns);
	double runqueue_ns = (double)(last.runqueue_ns - first.runqueue_ns);
	if (cpu_ns + runqueue_ns <= 0)
		return;
	waits_ns[WAIT_RUNQUEUE] =
		(int64_t)((double)waits_ns[WAIT_CPU] * runqueue_ns / (cpu_ns + runqueue_ns));
	waits_ns[WAIT_CPU] -= waits_ns[WAIT_RUNQUEUE];

	double kernel = (double)(last.kernel_ticks - first.kernel_ticks);
	double user = (double)(last.user_ticks - first.user_ticks);
	double faults = (double)(last.page_faults - first.page_faults);
	if (kernel <= 0 || faults * FAULT_COST_MAX_NS < cpu_ns * kernel / (kernel + user))
		return;
	int64_t faulting_ns = (int64_t)((double)waits_ns[WAIT_CPU] * kernel / (kernel + user));
	waits_ns[WAIT_PAGE_FAULT] += faulting_ns;
	waits_ns[WAIT_CPU] -= faulting_ns;
}
