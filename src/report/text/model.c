#include <math.h>

#include "base/text.h"
#include "base/units.h"
#include "report/model_render.h"
#include "report/text/parts.h"

#define PERCENT_SHOWN_MIN 0.05
#define INDENT 2
#define COLUMN_WIDTH 10
#define SEGMENTS_SHOWN 15
#define SPARE_SHOWN 5
#define ANOMALIES_SHOWN 5
#define ANOMALY_SHARE_MIN 0.05
#define SPARE_CRITICALITY_MAX 0.05

static void write_duration(FILE *out, double ns)
{
	text_write_duration(out, ns, COLUMN_WIDTH);
}

static void write_slack(FILE *out, double ns, bool is_detached)
{
	text_write_padded(out, is_detached ? "endless" : duration_text(ns).text, COLUMN_WIDTH);
}

static void write_change(FILE *out, const struct change *change)
{
	text_print(out, "%s ", change->segment->text);
	if (change->factor == 1)
		fprintf(out, "took %s %s", duration_text(fabs((double)change->added_ns)).text,
		        change->added_ns >= 0 ? "longer" : "less");
	else
		fprintf(out, "took %g times as long", change->factor);
}

static void write_outcome(FILE *out, const struct model_report *report, const char *subject,
                          double now_ns, double then_ns)
{
	vec_for_each(change, &report->changes) {
		fputs(change == report->changes.items ? "If " : " and ", out);
		write_change(out, change);
	}
	double percent = 100 * (then_ns - now_ns) / fmax(now_ns, 1);
	if (fabs(percent) < PERCENT_SHOWN_MIN)
		fprintf(out, ", %s would stay at %s.\n\n", subject, duration_text(now_ns).text);
	else
		fprintf(out, ", %s would go from %s to %s (%+.1f%%).\n\n", subject,
		        duration_text(now_ns).text, duration_text(then_ns).text, percent);
}

static void write_latency(FILE *out, const char *label, const struct latency_summary *latency)
{
	fprintf(out, "  %-*s", COLUMN_WIDTH + 1, label);
	write_duration(out, latency->mean_ns);
	write_duration(out, latency->p50_ns);
	write_duration(out, latency->p99_ns);
	fprintf(out, "%s\n", duration_text(latency->max_ns).text);
}

static void write_prediction(FILE *out, const struct model_report *report)
{
	write_outcome(out, report, "the mean latency", report->latency.mean_ns,
	              report->predicted.mean_ns);
	fputs("             Mean      Median    p99       Max\n", out);
	write_latency(out, "Now", &report->latency);
	write_latency(out, "Predicted", &report->predicted);
	fputc('\n', out);
}

static void write_headline(FILE *out, const struct model_report *report)
{
	const struct segment_summary *top = report->segments.items;
	bool is_delay = top->all.delay_ns > top->all.own_ns;
	fprintf(out, "Requests take %s on average (p99 %s). The largest part, %.0f%%, is ",
	        duration_text(report->latency.mean_ns).text,
	        duration_text(report->latency.p99_ns).text,
	        100 * critical_time_ns(top->all) / fmax(report->latency.mean_ns, 1));
	text_print_line(out, "%s%s.", is_delay ? "a delay at " : "", top->name->text);
	fputc('\n', out);
}

static void write_segment(FILE *out, const struct segment_summary *segment)
{
	fputs("  ", out);
	write_duration(out, segment->all.own_ns);
	fprintf(out, "%7.0f%%  ", 100 * segment->criticality);
	write_duration(out, segment->duration_ns);
	write_slack(out, segment->slack_ns, segment->is_detached);
	text_print(out, "%s", segment->name->text);
	if (segment->all.delay_ns > segment->all.own_ns / 10)
		fprintf(out, " (and %s of delay)", duration_text(segment->all.delay_ns).text);
	fputc('\n', out);
}

/* The first rows, and then a few that are hardly ever critical: there, speed buys nothing. */
static void write_segments(FILE *out, const struct model_report *report)
{
	fputs("  On path   Critical  Takes     Slack     Segment\n", out);
	size_t shown = 0;
	vec_for_each(segment, &report->segments) {
		if (shown < SEGMENTS_SHOWN || (shown < SEGMENTS_SHOWN + SPARE_SHOWN &&
		                               segment->criticality < SPARE_CRITICALITY_MAX)) {
			write_segment(out, segment);
			shown++;
		}
	}
	text_end_list(out, INDENT, shown, report->segments.count);
}

static void write_anomalies(FILE *out, const struct model_report *report)
{
	if (!report->slow_count)
		return;
	double gap_ns = report->slow_mean_ns - report->rest_mean_ns;
	fprintf(out, "The slowest 5%% take %s, and the rest %s. On the critical path, that is:\n",
	        duration_text(report->slow_mean_ns).text, duration_text(report->rest_mean_ns).text);
	size_t count = 0;
	struct segment_summary *anomalies = model_report_anomalies(report, &count);
	for (size_t i = 0; i < MIN(count, ANOMALIES_SHOWN); i++) {
		const struct segment_summary *segment = &anomalies[i];
		double share = segment_excess_ns(segment) / gap_ns;
		if (i && share < ANOMALY_SHARE_MIN)
			break;
		text_print_line(out, "  %3.0f%%  %s: %s against %s", 100 * share,
		                segment->name->text,
		                duration_text(critical_time_ns(segment->slow)).text,
		                duration_text(critical_time_ns(segment->rest)).text);
	}
	free(anomalies);
	fputc('\n', out);
}

static void write_request(FILE *out, const struct model_report *report)
{
	if (report->changes.count)
		write_outcome(out, report, "this request", (double)report->request_ns,
		              (double)report->request_predicted_ns);
	text_print_line(out, "Request %s took %s. A star marks its critical path.",
	                report->request_id.text, duration_text((double)report->request_ns).text);
	fputs("    At        Takes     Slack     Segment\n", out);
	vec_for_each(segment, &report->request) {
		fputs(segment->is_critical ? "  * " : "    ", out);
		write_duration(out, (double)segment->start_ns);
		write_duration(out, (double)segment->duration_ns);
		write_slack(out, (double)segment->slack_ns, segment->is_detached);
		text_print_line(out, "%s", segment->name->text);
	}
	fputc('\n', out);
}

void model_write_text(FILE *out, const struct model_report *report, const struct skew *skew)
{
	if (report->request.count) {
		write_request(out, report);
	} else if (report->changes.count) {
		write_prediction(out, report);
		write_segments(out, report);
	} else {
		write_headline(out, report);
		write_segments(out, report);
		write_anomalies(out, report);
		model_write_relations(out, report);
	}
	fprintf(out, "The model is from %s", count_text(report->sampled_count).text);
	if (report->sampled_count < report->request_count)
		fprintf(out, " of %s", count_text(report->request_count).text);
	fprintf(out, " request%s.", plural(report->request_count));
	if (skew->shifted_spans)
		fprintf(out, " Clock skew was corrected, by up to %s.",
		        duration_text((double)skew->largest_shift_ns).text);
	fputc('\n', out);
}
