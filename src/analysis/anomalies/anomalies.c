#include "analysis/anomalies/anomalies.h"

#include "analysis/anomalies/cut_off.h"
#include "analysis/anomalies/suspicion.h"
#include "analysis/edges/grouping.h"
#include "base/text.h"
#include "base/units.h"

#define FINDINGS_MAX 20
#define RANKED_FLOWS_MAX 100
#define RARE_TYPES_ONE_IN 20

struct ranking {
	peers_list types;
	VEC(struct suspicion) suspicions; /* one per flow */
	size_t flow_count;
	size_t judged; /* flows with enough peers for their being ordinary to mean something */
	size_t incomparable; /* flows with too few to be compared at all */
};

static void count_flows(struct ranking *ranking, const struct config *config)
{
	vec_for_each(peers, &ranking->types) {
		size_t count = peers->flows.count;
		ranking->flow_count += count;
		if (!peers_are_comparable(peers))
			ranking->incomparable += count;
		else if (peers->good.count || count >= config->thresholds.min_requests)
			ranking->judged += count;
	}
}

/* A flow with no peers is unusual, though only just: nothing shows that it went wrong. Where there
 * are many such flows, it is not even that. */
static double rare_type_score(const struct ranking *ranking)
{
	bool are_few = ranking->incomparable * RARE_TYPES_ONE_IN <= ranking->flow_count;
	return are_few ? ANOMALY_SCORE_MIN : ANOMALY_SCORE_MIN / 2;
}

static uint32_t root_path(const struct flow *flow)
{
	const struct visit *visit = flow->visits;
	while (visit->span)
		visit++;
	return visit->path;
}

static void examine(struct ranking *ranking, const struct peers *peers)
{
	if (!peers->flows.count)
		return;
	bool is_comparable = peers_are_comparable(peers);
	size_t start = ranking->suspicions.count;
	vec_for_each(flow, &peers->flows) {
		struct suspicion suspicion = {
			.flow = *flow,
			.peers = peers,
			.score = is_comparable ? 0 : rare_type_score(ranking),
			.clue = CLUE_RARE_TYPE,
			.path = root_path(*flow),
			.missing = PATH_NONE,
			.alike = peers->flows.count,
		};
		vec_push(&ranking->suspicions, suspicion);
	}
	struct suspicion *suspicions = ranking->suspicions.items + start;
	if (is_comparable) {
		examine_time(peers, suspicions);
		examine_coverage(peers, suspicions);
	}
	examine_unfinished(peers, suspicions);
}

static int compare_suspicions(const void *left, const void *right)
{
	const struct suspicion *a = left;
	const struct suspicion *b = right;
	return a->score != b->score ? COMPARE(b->score, a->score) : COMPARE(a->flow, b->flow);
}

static struct group summarize_group(const struct peers *peers)
{
	struct sample_list latencies = { 0 };
	struct group group = { .name = peers->type, .parent = GROUP_NONE };
	vec_for_each(flow, &peers->flows) {
		sample_list_add(&latencies, flow_span_ns(*flow, 0), (*flow)->trace->weight);
		group.errors += (*flow)->trace->spans[0].status == SPAN_STATUS_ERROR;
	}
	group.latency = latency_summarize(sample_list_view(&latencies));
	sample_list_free(&latencies);
	return group;
}

static void add_groups(const struct ranking *ranking, struct report *report)
{
	vec_for_each(peers, &ranking->types) {
		if (!peers->flows.count)
			break;
		if (report->groups.count == GROUPS_MAX) {
			warnings_add(&report->warnings,
			             "more than %d groups: the rarest are examined, but not listed",
			             GROUPS_MAX);
			break;
		}
		vec_push(&report->groups, summarize_group(peers));
	}
}

/* The finding that has the same suspect, or a new one; NULL if there is no room for that. */
static struct finding *finding_for(const struct suspicion *suspicion, finding_list *findings)
{
	struct frame suspect = suspicion->peers->table->paths.items[suspicion->path].frame;
	vec_for_each(known, findings) {
		if (frame_equals(known->blamed, suspect))
			return known;
	}
	if (findings->count == FINDINGS_MAX)
		return NULL;
	struct finding finding = suspicion_describe(suspicion);
	finding.latency = summarize_group(suspicion->peers).latency;
	vec_push(findings, finding);
	return vec_last(findings);
}

static void add_findings(const struct ranking *ranking, struct report *report)
{
	size_t left_out = 0;
	vec_for_each(suspicion, &ranking->suspicions) {
		if (suspicion->score < ANOMALY_SCORE_MIN)
			break;
		struct finding *finding = finding_for(suspicion, &report->findings);
		if (!finding) {
			left_out++;
			continue;
		}
		finding->anomaly.flow_count++;
		finding_add_other_group(finding, suspicion->flow->type);
		if (finding->example_count < FINDING_EXAMPLES_MAX)
			finding->examples[finding->example_count++] = suspicion_example(suspicion);
	}
	if (left_out)
		warnings_add(&report->warnings,
		             "more than %d suspects: %s unusual flow%s with lower scores left out",
		             FINDINGS_MAX, count_text(left_out).text, plural(left_out));
}

static void give_verdict(const struct ranking *ranking, const struct config *config,
                         struct report *report)
{
	bool mostly_judged = 2 * ranking->judged > ranking->flow_count;
	if (report->findings.count)
		report->verdict = VERDICT_FOUND;
	else
		report->verdict = mostly_judged ? VERDICT_HEALTHY : VERDICT_INCONCLUSIVE;

	if (!ranking->flow_count)
		warnings_add(&report->warnings, "there are no flows to compare");
	else if (!mostly_judged)
		warnings_add(
			&report->warnings,
			"too few flows: a request type needs %zu, or known-good ones from --good",
			config->thresholds.min_requests);
	else if (ranking->incomparable)
		warnings_add(&report->warnings,
		             "%s flow%s of rare types had too few peers to compare",
		             count_text(ranking->incomparable).text, plural(ranking->incomparable));
}

void anomalies_find(const struct selection *examined, const struct selection *good,
                    const struct config *config, struct report *report)
{
	struct flow_table table = { .config = config };
	flow_table_add(&table, examined->requests.items, examined->requests.count, false);
	flow_table_add(&table, good->requests.items, good->requests.count, true);

	struct ranking ranking = { .types = peers_by_type(&table) };
	count_flows(&ranking, config);
	vec_for_each(peers, &ranking.types)
		examine(&ranking, peers);
	vec_sort(&ranking.suspicions, compare_suspicions);

	report->ranks_flows = true;
	for (size_t i = 0; i < MIN(ranking.suspicions.count, RANKED_FLOWS_MAX); i++)
		vec_push(&report->flows, suspicion_summarize(&ranking.suspicions.items[i]));
	add_groups(&ranking, report);
	add_findings(&ranking, report);
	give_verdict(&ranking, config, report);

	vec_free(&ranking.suspicions);
	peers_list_free(&ranking.types);
	flow_table_free(&table);
}

void anomalies_find_in_recording(struct selection *examined, struct selection *good,
                                 const struct config *config, struct report *report)
{
	/* The few flows that were recorded during a search would all seem to take paths of
	 * their own. */
	selection_hide_spans(examined, SPAN_SEARCHED | SPAN_KERNEL);
	selection_hide_spans(good, SPAN_SEARCHED | SPAN_KERNEL);
	cut_off_leave_out(examined, &report->warnings);
	cut_off_leave_out(good, &report->warnings);
	anomalies_find(examined, good, config, report);
}
