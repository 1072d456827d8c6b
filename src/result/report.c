#include "result/report.h"

const char *verdict_name(enum verdict verdict)
{
	static const char *const names[] = {
		[VERDICT_INCONCLUSIVE] = "inconclusive",
		[VERDICT_HEALTHY] = "healthy",
		[VERDICT_FOUND] = "found",
	};
	return names[verdict];
}

#define NOTICEABLE_NS 1e6

static bool is_slight(const struct finding *finding)
{
	return finding->kind != FINDING_ANOMALY && finding->impact_ns < NOTICEABLE_NS;
}

/* Threads that are stuck make others slow, so they come first, unless they may be meant to spin. */
enum tier {
	TIER_STUCK_REQUEST,
	TIER_STUCK_THREAD,
	TIER_HUNTED,
	TIER_HELD_UP,
	TIER_ORDINARY,
	TIER_MAY_BE_WORK
};

static enum tier tier_of(const struct finding *finding)
{
	if (finding->kind != FINDING_STALL)
		return TIER_ORDINARY;
	if (finding->stall.sign == STALL_ALONE)
		return TIER_MAY_BE_WORK;
	if (finding->waits_for_others)
		return TIER_HELD_UP;
	if (stall_is_hunted(&finding->stall))
		return TIER_HUNTED;
	return finding->stall.sign == STALL_IN_REQUEST ? TIER_STUCK_REQUEST : TIER_STUCK_THREAD;
}

/* Variance comes before consistent slowness, which is more often by design. */
static int compare_findings(const void *left, const void *right)
{
	const struct finding *a = left;
	const struct finding *b = right;
	if (a->tentative != b->tentative)
		return COMPARE(a->tentative, b->tentative);
	if (tier_of(a) != tier_of(b))
		return COMPARE(tier_of(a), tier_of(b));
	if (!a->ended_ns != !b->ended_ns)
		return a->ended_ns ? 1 : -1;
	if (finding_is_symptom(a) != finding_is_symptom(b))
		return finding_is_symptom(a) ? 1 : -1;
	if (is_slight(a) != is_slight(b))
		return is_slight(a) ? 1 : -1;
	if (a->kind != b->kind)
		return COMPARE(a->kind, b->kind);
	if (a->stake_ns != b->stake_ns)
		return COMPARE(b->stake_ns, a->stake_ns);
	return COMPARE(finding_id(a), finding_id(b));
}

/* The group with the most at stake tells the story; the others add to the rank. */
static void merge(struct finding *known, const struct finding *fresh)
{
	if (known->tentative != fresh->tentative) {
		if (known->tentative)
			*known = *fresh;
		return;
	}
	if (known->group == fresh->group) {
		if (known->ended_ns && !fresh->ended_ns)
			*known = *fresh;
		return;
	}

	struct finding other = *fresh;
	if (fresh->impact_ns * fresh->latency.weight > known->impact_ns * known->latency.weight) {
		other = *known;
		*known = *fresh;
	}
	known->stake_ns += other.stake_ns;
	finding_add_other_group(known, other.group);
	for (size_t i = 0; i < other.other_group_count; i++)
		finding_add_other_group(known, other.other_groups[i]);
}

void findings_add(finding_list *findings, const struct finding *finding)
{
	struct finding *same = NULL;
	vec_for_each(known, findings) {
		if (finding_id(known) == finding_id(finding))
			same = known;
	}
	if (same)
		merge(same, finding);
	else
		vec_push(findings, *finding);
	vec_sort(findings, compare_findings);
}

struct instrumentation *instrumentation_copy(const struct instrumentation *instrumentation)
{
	struct instrumentation *copy = memory_duplicate(instrumentation, 1, sizeof(*copy));
	copy->lineage = lineage_copy(&instrumentation->lineage);
	copy->search_space = search_space_copy(&instrumentation->search_space);
	memset(&copy->points, 0, sizeof(copy->points));
	vec_for_each(point, &instrumentation->points)
		vec_push(&copy->points, *point);
	memset(&copy->unused, 0, sizeof(copy->unused));
	vec_for_each(unused, &instrumentation->unused)
		vec_push(&copy->unused, *unused);
	return copy;
}

void instrumentation_free(struct instrumentation *instrumentation)
{
	if (!instrumentation)
		return;
	vec_free(&instrumentation->points);
	vec_free(&instrumentation->unused);
	lineage_free(&instrumentation->lineage);
	search_space_free(&instrumentation->search_space);
	free(instrumentation);
}

struct report report_copy_diagnosis(const struct report *report)
{
	struct report copy = {
		.verdict = report->verdict,
		.trace_count = report->trace_count,
		.span_count = report->span_count,
		.window = report->window,
	};
	warnings_add_all(&copy.warnings, &report->warnings);
	skew_add(&copy.skew, &report->skew);
	vec_for_each(group, &report->groups)
		vec_push(&copy.groups, *group);
	vec_for_each(finding, &report->findings)
		vec_push(&copy.findings, *finding);
	if (report->instrumentation)
		copy.instrumentation = instrumentation_copy(report->instrumentation);
	return copy;
}

void report_free(struct report *report)
{
	warnings_free(&report->warnings);
	vec_free(&report->events.by_name);
	skew_free(&report->skew);
	vec_free(&report->groups);
	vec_free(&report->findings);
	vec_free(&report->flows);
	vec_for_each(result, &report->queries)
		query_result_free(result);
	vec_free(&report->queries);
	comparison_free(report->comparison);
	instrumentation_free(report->instrumentation);
	*report = (struct report){ 0 };
}
