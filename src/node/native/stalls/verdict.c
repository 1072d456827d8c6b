#include "node/native/stalls/verdict.h"

#include "node/stall_finding.h"

/* What has ended since it was named may have made its age an ordinary one. */
static bool is_stuck(const struct straggler *straggler, const struct norms *norms)
{
	struct glance usual = straggler_usual_glance(straggler);
	if (straggler->sign != STALL_IN_REQUEST)
		return usual.wait == WAIT_CPU && !straggler->has_polled;
	bool is_long_poll = usual.awaits_event;
	bool is_stopped = usual.wait == WAIT_UNKNOWN && !usual.system_call;
	return !is_long_poll && !is_stopped && !usual.awaits_client &&
	       straggler->seen_ns - straggler->since_ns >=
	               norms_patience_ns(norms, straggler->type);
}

static struct id_text trace_of(const struct stay *stay)
{
	if (!stay_is_recorded(stay))
		return (struct id_text){ 0 };
	return trace_id_text(stay_trace(stay), true);
}

/* In a deadlock each waits for the other, and neither is the cause alone. */
static bool holds_up(const struct straggler *cause, const struct straggler *victim)
{
	const struct wait_summary *wait = &victim->finding.wait;
	const struct wait_summary *own_wait = &cause->finding.wait;
	if (wait->kind == WAIT_NETWORK)
		return own_wait->kind != WAIT_NETWORK && stay_is_recorded(&cause->stay) &&
		       trace_id_equals(stay_trace(&cause->stay), stay_trace(&victim->stay));
	return wait->blocker.tid == cause->tid && !own_wait->blocker.name &&
	       stay_is_in_request(&cause->stay);
}

static struct finding finding_of(const struct straggler *straggler, const straggler_list *stuck,
                                 const struct norms *norms)
{
	struct finding finding = straggler->finding;
	double age_ns = (double)(straggler->seen_ns - straggler->since_ns);
	finding.group = straggler->group;
	finding.share = finding.tail_share = 1;
	finding.impact_ns = finding.stake_ns = age_ns;
	finding.usual_ns = (double)norms_slowest_ns(norms, straggler->type);
	finding.began_ns = straggler->noticed_ns;
	finding.stall =
		(struct stall){ straggler->sign, 1, .pid = straggler->pid, .tid = straggler->tid };
	finding.examples[0] = (struct example){ trace_of(&straggler->stay), age_ns, age_ns };
	finding.example_count = stay_is_recorded(&straggler->stay);
	finding.wait.blocker.trace = trace_of(&straggler->blocker_stay);
	vec_for_each(other, stuck) {
		finding.waits_for_others |= holds_up(*other, straggler);
		if (straggler->sign != STALL_IN_REQUEST && holds_up(straggler, *other))
			finding.stall.sign = STALL_HOLDS_UP;
	}
	return finding;
}

/* The surest sign tells the story, and of its threads the oldest. */
static void merge(struct finding *known, const struct finding *fresh)
{
	struct finding other = *fresh;
	if (fresh->stall.sign < known->stall.sign ||
	    (fresh->stall.sign == known->stall.sign && fresh->impact_ns > known->impact_ns)) {
		other = *known;
		*known = *fresh;
	}
	known->stall.thread_count += other.stall.thread_count;
	known->stake_ns += other.stake_ns;
	known->began_ns = MIN(known->began_ns, other.began_ns);
	if (other.group)
		finding_add_other_group(known, other.group);
	for (size_t i = 0; i < other.other_group_count; i++)
		finding_add_other_group(known, other.other_groups[i]);
	for (size_t i = 0; i < other.example_count && known->example_count < FINDING_EXAMPLES_MAX;
	     i++)
		known->examples[known->example_count++] = other.examples[i];
}

static void add_finding(finding_list *findings, const struct finding *finding)
{
	vec_for_each(known, findings) {
		if (finding_id(known) == finding_id(finding)) {
			merge(known, finding);
			return;
		}
	}
	vec_push(findings, *finding);
}

finding_list verdict_on(const straggler_list *stragglers, const struct norms *norms,
                        const struct config *config)
{
	straggler_list stuck = { 0 };
	vec_for_each(each, stragglers) {
		struct straggler *straggler = *each;
		if (straggler->is_located && is_stuck(straggler, norms) &&
		    !stall_is_ignored(&straggler->finding, config))
			vec_push(&stuck, straggler);
	}
	finding_list findings = { 0 };
	vec_for_each(straggler, &stuck) {
		struct finding finding = finding_of(*straggler, &stuck, norms);
		add_finding(&findings, &finding);
	}
	vec_free(&stuck);
	return findings;
}
