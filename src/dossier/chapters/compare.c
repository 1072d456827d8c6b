/* /compare and /anomalies: the command's own, or else made of a sample of its requests. */
#include "analysis/compare/compare.h"

#include "analysis/anomalies/anomalies.h"
#include "dossier/abridging.h"
#include "report/render.h"

#define SAMPLE_SPANS 200000
#define COMPARISON_BYTES_MAX 300000
#define FLOWS_BYTES_MAX 60000
#define ROWS_MAX 1000
#define DIFFERENCES_MAX 50 /* each has its whole stack, and the call tree has the others */
#define CLUSTER_EXAMPLES 3
#define FLOWS_LINKED 20

static void want_examples(struct dossier *dossier, const struct report *report)
{
	vec_for_each(finding, &report->findings) {
		if (finding->example_count)
			dossier_want_trace(dossier, finding->examples[0].trace.text);
	}
	vec_for_each(pattern, &report->comparison->patterns.found)
		dossier_want_trace(dossier, pattern->example.text);
	vec_for_each(cluster, &report->comparison->clusters.all)
		dossier_want_trace(dossier, cluster->trace_ids[0]);
}

static void want_flows(struct dossier *dossier, const struct report *report)
{
	for (size_t i = 0; i < MIN(report->flows.count, FLOWS_LINKED); i++) {
		const struct ranked_flow *flow = &report->flows.items[i];
		dossier_want_trace(dossier, flow->trace.text);
		if (flow->score >= ANOMALY_SCORE_MIN)
			dossier_want_trace(dossier, flow->neighbour.text);
	}
}

/* A report is passed around, so it tells no more of a path than its last part. */
static void hide_folders(struct side_summary *side)
{
	if (strstr(side->description->text, "://"))
		return;
	struct slice rest = symbol_slice(side->description);
	struct slice last = rest;
	while (rest.length) {
		struct slice part = slice_cut(&rest, '/');
		last = part.length ? part : last;
	}
	side->description = symbol_intern(last);
}

/* The copy borrows all but its list of clusters. */
static struct comparison abridge_comparison(struct comparison brief, size_t rows, bool *is_cut)
{
	abridge_count(&brief.groups.count, rows, is_cut);
	abridge_count(&brief.call_tree.count, rows, is_cut);
	abridge_count(&brief.structure.count, rows, is_cut);
	abridge_count(&brief.improvements.count, rows, is_cut);
	abridge_count(&brief.off_path.count, rows, is_cut);
	abridge_count(&brief.patterns.found.count, rows, is_cut);
	abridge_count(&brief.clusters.all.count, rows, is_cut);
	while (brief.differences.count > MIN(rows, DIFFERENCES_MAX))
		brief.rest_ns +=
			figures_change(brief.differences.items[--brief.differences.count].time_ns);

	if (brief.division == DIVISION_INPUTS) {
		hide_folders(&brief.before);
		hide_folders(&brief.after);
	}

	struct request_clusters clusters = { 0 };
	vec_for_each(cluster, &brief.clusters.all) {
		vec_push(&clusters.all, *cluster);
		vec_last(&clusters.all)->trace_id_count =
			MIN(cluster->trace_id_count, CLUSTER_EXAMPLES);
	}
	brief.clusters = clusters;
	return brief;
}

/* The groups and the rest of a report are in /report. */
static void write_abridged(FILE *out, const void *subject, size_t rows)
{
	const struct report *whole = subject;
	struct comparison comparison = { 0 };
	struct report brief = {
		.verdict = whole->verdict,
		.trace_count = whole->trace_count,
		.span_count = whole->span_count,
		.findings = whole->findings,
		.ranks_flows = whole->ranks_flows,
		.flows = whole->flows,
	};
	bool is_cut = false;
	abridge_count(&brief.findings.count, rows, &is_cut);
	abridge_count(&brief.flows.count, rows, &is_cut);
	if (whole->comparison) {
		comparison = abridge_comparison(*whole->comparison, rows, &is_cut);
		brief.comparison = &comparison;
	}
	dossier_abridge_warnings(&brief.warnings, &whole->warnings, rows, is_cut);
	report_write_json(out, &brief);
	warnings_free(&brief.warnings);
	request_clusters_free(&comparison.clusters);
}

static void add_comparison(struct dossier *dossier, const struct report *report,
                           const char *parameter)
{
	dossier_answer_abridged(dossier, (struct abridged_answer){ "/compare", parameter, "true",
	                                                           write_abridged, report, ROWS_MAX,
	                                                           COMPARISON_BYTES_MAX });
	want_examples(dossier, report);
}

static void add_flows(struct dossier *dossier, const struct report *report)
{
	dossier_answer_abridged(dossier,
	                        (struct abridged_answer){ "/anomalies", NULL, NULL, write_abridged,
	                                                  report, ROWS_MAX, FLOWS_BYTES_MAX });
	want_flows(dossier, report);
}

static struct selection draw_sample(const struct dossier *dossier, struct report *report)
{
	struct selection sample = dossier_thin_requests(dossier, SAMPLE_SPANS, &report->warnings);
	report->trace_count = sample.requests.count;
	vec_for_each(request, &sample.requests)
		report->span_count += request->span_count;
	return sample;
}

static void compare_clusters(struct dossier *dossier)
{
	struct report report = { 0 };
	struct selection sample = draw_sample(dossier, &report);
	struct compare_plan plan = { DIVISION_CLUSTERS, .min_change = MIN_CHANGE_DEFAULT };
	struct error err; /* only a plan that names something can fail */
	if (!compare_requests(&plan, &sample, dossier->material.config, &report, &err))
		add_comparison(dossier, &report, "auto_split");
	report_free(&report);
	selection_free(&sample);
}

static void rank_flows(struct dossier *dossier)
{
	struct report report = { 0 };
	struct selection sample = draw_sample(dossier, &report);
	struct selection none_good = { 0 };
	anomalies_find_in_recording(&sample, &none_good, dossier->material.config, &report);
	add_flows(dossier, &report);
	report_free(&report);
	selection_free(&none_good);
	selection_free(&sample);
}

void dossier_add_compare(struct dossier *dossier)
{
	const struct report *report = dossier->material.report;
	if (report->comparison)
		add_comparison(dossier, report, NULL);
	else
		compare_clusters(dossier);
	if (report->ranks_flows)
		add_flows(dossier, report);
	else
		rank_flows(dossier);
}
