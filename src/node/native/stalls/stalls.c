#include "node/native/stalls/stalls.h"

#include "base/clock.h"
#include "node/native/stalls/verdict.h"
#include "node/stall_finding.h"
#include "trace/naming.h"

/* As the scout's: a sample stops its thread for some tens of microseconds. */
#define SAMPLE_INTERVAL_NS (4 * NS_PER_MS)

void stalls_free(struct stalls *stalls)
{
	overdue_free(&stalls->overdue);
	spinners_free(&stalls->spinners);
	vec_for_each(straggler, &stalls->stragglers)
		straggler_free(*straggler);
	vec_free(&stalls->stragglers);
	vec_free(&stalls->announced);
	vec_free(&stalls->news);
}

/* Those that have no place yet come first, and of those the oldest. */
static struct straggler *next_to_sample(const straggler_list *stragglers, int64_t now_ns)
{
	struct straggler *located = NULL;
	vec_for_each(each, stragglers) {
		struct straggler *straggler = *each;
		if (straggler->due_ns > now_ns)
			continue;
		if (!straggler->is_located)
			return straggler;
		located = located ?: straggler;
	}
	return located;
}

static void sample(struct stalls *stalls, struct crew *crew, struct straggler *straggler)
{
	const struct crew_member *member = crew_find_living(crew, straggler->pid);
	if (!member) {
		straggler->due_ns = INT64_MAX;
		return;
	}
	straggler_sample(straggler, member->target);
	vec_for_each(leader, &stalls->stragglers)
		straggler_follow(straggler, *leader, member->target);
	pid_t holder = straggler->finding.wait.blocker.tid;
	const struct post *post =
		holder ? overdue_post_of(&stalls->overdue, straggler->pid, holder) : NULL;
	straggler->blocker_stay = post ? post->stay : (struct stay){ 0 };
}

int64_t stalls_tend(struct stalls *stalls, struct crew *crew)
{
	int64_t now_ns = monotonic_ns();
	if (stalls->is_closed || !stalls->stragglers.count)
		return INT64_MAX;
	if (now_ns < stalls->sampled_ns + SAMPLE_INTERVAL_NS)
		return stalls->sampled_ns + SAMPLE_INTERVAL_NS - now_ns;

	struct straggler *straggler = next_to_sample(&stalls->stragglers, now_ns);
	if (straggler)
		sample(stalls, crew, straggler);
	stalls->sampled_ns = monotonic_ns();
	return SAMPLE_INTERVAL_NS;
}

/* A request is handed over unfinished at last. Its trace knows where it began, and its route. */
static void name_groups(const straggler_list *stragglers, const struct observation *observation)
{
	struct naming naming = { 0 };
	vec_for_each(straggler, stragglers) {
		for (size_t i = 0; i < observation->trace_count; i++) {
			const struct trace *trace = &observation->traces[i];
			if (trace_id_equals(trace->spans[0].trace, stay_trace(&(*straggler)->stay)))
				(*straggler)->group = naming_request_type(&naming, trace);
		}
	}
	naming_free(&naming);
}

static void forget_ended(straggler_list *stragglers)
{
	size_t kept = 0;
	vec_for_each(straggler, stragglers) {
		if ((*straggler)->has_ended)
			straggler_free(*straggler);
		else
			stragglers->items[kept++] = *straggler;
	}
	stragglers->count = kept;
}

static bool is_among(const finding_list *findings, const struct finding *finding)
{
	vec_for_each(other, findings) {
		if (finding_id(other) == finding_id(finding))
			return true;
	}
	return false;
}

void stalls_gather_news(struct stalls *stalls, const struct config *config, int64_t now_ns)
{
	finding_list standing = verdict_on(&stalls->stragglers, &stalls->overdue.norms, config);
	vec_for_each(finding, &standing) {
		if (!is_among(&stalls->announced, finding))
			vec_push(&stalls->news, *finding);
	}
	vec_for_each(finding, &stalls->announced) {
		finding->ended_ns = now_ns;
		if (!is_among(&standing, finding))
			vec_push(&stalls->news, *finding);
	}
	vec_free(&stalls->announced);
	stalls->announced = standing;
}

void stalls_observe(struct stalls *stalls, struct crew *crew, const struct observation *observation)
{
	stalls->news.count = 0;
	name_groups(&stalls->stragglers, observation);
	if (stalls->is_closed)
		return;
	overdue_learn(&stalls->overdue, observation);
	overdue_look(&stalls->overdue, crew, &stalls->stragglers);
	spinners_look(&stalls->spinners, crew, &stalls->overdue, &stalls->stragglers);
	forget_ended(&stalls->stragglers);
	vec_for_each(straggler, &stalls->stragglers)
		(*straggler)->noticed_ns = (*straggler)->noticed_ns ?: observation->now_ns;
	stalls_gather_news(stalls, crew->options->config, observation->now_ns);
}

void stalls_report(const struct stalls *stalls, const struct config *config, struct report *report)
{
	finding_list standing = verdict_on(&stalls->stragglers, &stalls->overdue.norms, config);
	vec_for_each(finding, &standing)
		stall_add_to_report(*finding, report);
	vec_free(&standing);
}
