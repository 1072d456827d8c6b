#include "node/native/stalls/straggler.h"

#include "assemble/kernel/system_calls.h"
#include "base/clock.h"

/* Samples spread over a second, since one round of a loop may take a while. Later and rarer ones
 * correct the place, should it take longer still. */
#define SAMPLES_TO_LOCATE 24
#define SAMPLES_OF_SLEEPER 4 /* that has not woken, and so looks the same in all */
#define STEADY_SAMPLES_MIN 12
#define SAMPLES_MAX 64
#define EARLY_PAUSE_NS (40 * NS_PER_MS)
#define LATE_PAUSE_NS (500 * NS_PER_MS)

void straggler_free(struct straggler *straggler)
{
	tripwire_clear(&straggler->tripwire);
	vec_free(&straggler->samples.all);
	free(straggler);
}

struct glance straggler_usual_glance(const struct straggler *straggler)
{
	enum wait_kind usual = WAIT_UNKNOWN;
	for (enum wait_kind kind = 0; kind < WAIT_KIND_COUNT; kind++)
		usual = straggler->waits[kind] > straggler->waits[usual] ? kind : usual;
	return straggler->glances[usual];
}

static bool spins(const struct straggler *straggler)
{
	return straggler_usual_glance(straggler).wait == WAIT_CPU;
}

static void note_state(struct straggler *straggler, const struct target *target)
{
	struct glance glance = glance_at(target, straggler->tid, straggler->stay.origin.fd - 1);
	straggler->waits[glance.wait]++;
	straggler->glances[glance.wait] = glance;

	uint64_t sleeps = thread_sleeps(straggler->pid, straggler->tid);
	straggler->first_sleeps = straggler->tries ? straggler->first_sleeps : sleeps;
	/* Each sample may have been a stop, and then it went back to sleep. */
	straggler->has_woken |= glance.wait == WAIT_CPU ||
	                        sleeps - straggler->first_sleeps > 2 * (uint64_t)straggler->tries;
}

static void note_stack(struct straggler *straggler, struct target *target)
{
	struct stack stack;
	struct stay stay;
	if (stack_sample(target, straggler->tid, NULL, NULL, &stack) ||
	    !stay_read(target, straggler->ring, &stay) || !stay_equals(&stay, &straggler->stay))
		return;
	vec_push(&straggler->samples.all, stack);
	struct blockage call = { .system_call = stack_library_call(target, &stack) };
	straggler->has_polled |= blockage_wait(call) == WAIT_NETWORK;
}

/* A loop's helper may have all the samples. Only its return tells the two apart. */
static struct culprit follow_returns(struct straggler *straggler, const struct target *target)
{
	struct culprit culprit = culprit_find(target, &straggler->samples);
	if (culprit_return_address(culprit) == straggler->tripwire.address &&
	    tripwire_was_passed(&straggler->tripwire)) {
		straggler->samples.level_limit = culprit.level;
		culprit = culprit_find(target, &straggler->samples);
	}
	uint64_t address = culprit_return_address(culprit);
	if (spins(straggler) && address && address != straggler->tripwire.address) {
		tripwire_set(&straggler->tripwire, straggler->tid, address);
		straggler->steady_tries = 0;
	}
	return culprit;
}

static struct wait_summary summarise_waits(const struct straggler *straggler)
{
	struct glance usual = straggler_usual_glance(straggler);
	struct wait_summary wait = { usual.wait, .request_count = 1,
		                     .system_call = usual.system_call };
	for (enum wait_kind kind = 0; kind < WAIT_KIND_COUNT; kind++)
		wait.shares[kind] = (double)straggler->waits[kind] / straggler->tries;
	return wait;
}

static void locate(struct straggler *straggler, const struct target *target, struct culprit culprit)
{
	struct finding *finding = &straggler->finding;
	*finding = (struct finding){
		.kind = FINDING_STALL,
		.blamed = { straggler->type.service,
		            straggler->type.name ?: SYMBOL("(unknown function)") },
		.wait = summarise_waits(straggler),
	};
	finding->place.operation = finding->blamed;
	if (straggler->type.name || !culprit.sample)
		finding->stack[finding->stack_count++] = finding->blamed;
	if (culprit.sample)
		culprit_describe(target, &straggler->samples, culprit, finding);
	pid_t holder = straggler_usual_glance(straggler).holder;
	if (holder)
		finding->wait.blocker = glance_blocker(target, holder);
	straggler->is_located = true;
}

static bool has_enough_samples(const struct straggler *straggler)
{
	if (!straggler->has_woken && straggler->samples.all.count >= SAMPLES_OF_SLEEPER)
		return true;
	return straggler->tries >= SAMPLES_MAX || (straggler->tries >= SAMPLES_TO_LOCATE &&
	                                           straggler->steady_tries >= STEADY_SAMPLES_MIN);
}

void straggler_sample(struct straggler *straggler, struct target *target)
{
	int64_t start_ns = monotonic_ns();
	note_state(straggler, target);
	note_stack(straggler, target);
	straggler->tries++;
	straggler->steady_tries++;
	struct culprit culprit = follow_returns(straggler, target);
	if (target_has_ended(target))
		return;
	if (straggler->is_located || has_enough_samples(straggler))
		locate(straggler, target, culprit);

	straggler->due_ns = start_ns + (straggler->is_located ? LATE_PAUSE_NS : EARLY_PAUSE_NS);
	if (straggler->tries >= SAMPLES_MAX) {
		straggler->due_ns = INT64_MAX;
		tripwire_clear(&straggler->tripwire);
	}
}

void straggler_follow(struct straggler *straggler, const struct straggler *leader,
                      const struct target *target)
{
	if (straggler->is_located || !straggler->samples.all.count || !leader->is_located ||
	    leader->pid != straggler->pid || !spins(leader) || !spins(straggler))
		return;
	struct culprit culprit = culprit_find(target, &leader->samples);
	if (!culprit_is_on(target, culprit, vec_last(&straggler->samples.all)))
		return;
	straggler->samples.level_limit = culprit.level + 1;
	locate(straggler, target, culprit_find(target, &straggler->samples));
	straggler->due_ns = INT64_MAX;
	tripwire_clear(&straggler->tripwire);
}
