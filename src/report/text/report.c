#include "base/text.h"
#include "base/units.h"
#include "report/render.h"
#include "report/text/clusters.h"
#include "report/text/parts.h"
#include "report/wording.h"
#include "trace/privacy.h"

#define FINDINGS_IN_FULL 3
#define STALLS_IN_FULL 10 /* each is a cause of its own, and may never be seen again */

static bool has_queued_behind(const struct finding *victims, const struct finding *culprit)
{
	return victims->kind == FINDING_STALL && victims->stall.sign == STALL_QUEUED_BEHIND &&
	       victims->stall.culprit_id == finding_id(culprit);
}

static const struct finding *victims_of(const finding_list *findings, const struct finding *culprit)
{
	vec_for_each(each, findings) {
		if (has_queued_behind(each, culprit))
			return each;
	}
	return NULL;
}

static bool is_shown_with_culprit(const finding_list *findings, const struct finding *finding)
{
	vec_for_each(each, findings) {
		if (has_queued_behind(finding, each))
			return true;
	}
	return false;
}

static void write_in_brief(FILE *out, const struct finding *finding, const struct finding *victims,
                           size_t rank)
{
	struct buffer sentence = { 0 };
	wording_cause(&sentence, finding);
	text_print_line(out, "%zu. %s", rank, sentence.data);
	buffer_free(&sentence);
	text_write_victims(out, victims);
}

static void write_findings(FILE *out, const finding_list *findings)
{
	size_t rank = 0;
	bool is_brief = false;
	vec_for_each(finding, findings) {
		if (is_shown_with_culprit(findings, finding))
			continue;
		rank++;
		is_brief |=
			rank > (finding->kind == FINDING_STALL ? STALLS_IN_FULL : FINDINGS_IN_FULL);
		if (is_brief)
			write_in_brief(out, finding, victims_of(findings, finding), rank);
		else
			text_write_finding(out, finding, victims_of(findings, finding), rank);
	}
	if (is_brief)
		fputs("   (--json has the evidence for these.)\n\n", out);
}

static void write_events(FILE *out, const struct event_counts *events)
{
	fprintf(out, "%s event%s in %zu CTF trace%s", count_text(events->total).text,
	        plural(events->total), events->ctf_traces, plural(events->ctf_traces));
	if (events->has_times)
		fprintf(out, ", over %s from %s",
		        duration_text((double)(events->last_ns - events->first_ns)).text,
		        timestamp_text(events->first_ns).text);
	if (events->discarded)
		fprintf(out, "; the tracer discarded %s more", count_text(events->discarded).text);
	fputs(".\n", out);
}

static void write_hidden(FILE *out)
{
	struct buffer hidden = { 0 };
	privacy_describe(&hidden);
	text_print_line(out, "Hidden, and so not weighed as causes: %s.", hidden.data);
	buffer_free(&hidden);
}

static void write_totals(FILE *out, const struct report *report)
{
	if (report->events.ctf_traces)
		write_events(out, &report->events);
	fprintf(out, "%s trace%s, %s span%s.", count_text(report->trace_count).text,
	        plural(report->trace_count), count_text(report->span_count).text,
	        plural(report->span_count));
	if (report->skew.shifted_spans)
		fprintf(out, " Clock skew was corrected in %s span%s, by up to %s.",
		        count_text(report->skew.shifted_spans).text,
		        plural(report->skew.shifted_spans),
		        duration_text((double)report->skew.largest_shift_ns).text);
	fputc('\n', out);
}

void report_write_text(FILE *out, const struct report *report)
{
	if (report->verdict == VERDICT_HEALTHY && report->comparison)
		text_write_no_regression(out, report->comparison);
	else if (report->verdict == VERDICT_HEALTHY && report->ranks_flows)
		fputs("Healthy: no request stands out from the others of its type.\n\n", out);
	else if (report->verdict == VERDICT_HEALTHY)
		fputs("Healthy: no group of requests varies beyond ordinary noise, or is "
		      "consistently slow.\n\n",
		      out);
	if (report->verdict == VERDICT_INCONCLUSIVE)
		fputs("Inconclusive: there is too little evidence to name a cause or to rule one "
		      "out. The warnings say what is lacking.\n\n",
		      out);
	write_findings(out, &report->findings);
	text_write_flows(out, report);
	if (report->comparison)
		text_write_clusters(out, &report->comparison->clusters,
		                    report->verdict != VERDICT_INCONCLUSIVE);
	if (report->comparison && comparison_has_both_sides(report->comparison))
		text_write_comparison(out, report->comparison);
	else
		text_write_groups(out, report, !report->findings.count && !report->ranks_flows);
	vec_for_each(result, &report->queries)
		text_write_query(out, result);
	if (report->instrumentation)
		text_write_loop(out, report->instrumentation);
	if (privacy_is_on())
		write_hidden(out);
	write_totals(out, report);
}
