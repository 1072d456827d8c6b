#include "analysis/model/grid.h"

#include "analysis/edges/cohort.h"
#include "analysis/model/change.h"
#include "analysis/model/timing.h"
#include "stats/thinning.h"

#define SEGMENTS_MAX 12
#define ACTIVITIES_MAX 100000

static const double factors[] = { 0, 0.5, 2, 4 };

/* One prediction in the making. */
struct trial {
	struct change *changes; /* per kind */
	VEC(double) latencies_ns;
};

struct trials {
	VEC(struct trial) all;
	struct sample_list latencies; /* of the requests as they were */
};

static void plan(struct trials *trials, const struct execution_source *source,
                 struct model_report *report)
{
	for (size_t i = 0; i < MIN(report->segments.count, SEGMENTS_MAX); i++) {
		const struct segment_summary *segment = &report->segments.items[i];
		for (size_t k = 0; k < ARRAY_LEN(factors) && !segment->is_detached; k++) {
			struct change change = { segment->name, .factor = factors[k] };
			change_list only = { .items = &change, .count = 1 };
			vec_push(&report->grid.predictions,
			         (struct prediction){ .change = change });
			vec_push(&trials->all,
			         (struct trial){ .changes = changes_by_kind(source, &only) });
		}
	}
}

static double share_to_time(const struct model_report *report)
{
	uint64_t activities = 0;
	vec_for_each(segment, &report->segments)
		activities += segment->count;
	return ACTIVITIES_MAX / (double)activities;
}

/* Laying a request out costs far more than timing it, so it is done once for all trials. */
static void run(struct trials *trials, const struct causal_model *model,
                const struct model_report *report)
{
	struct schedule schedule = { 0 };
	double share = share_to_time(report);
	for (size_t i = 0; i < model->source->request_count; i++) {
		if (!thinning_keeps(i, share) || !schedule_make(&schedule, model, i) ||
		    schedule.is_broken)
			continue;
		double latency_ns = (double)(schedule.layout.end_ns - schedule.layout.start_ns);
		if (latency_ns > report->latency.max_ns) /* the survey has left it out */
			continue;
		sample_list_add(&trials->latencies, latency_ns, schedule.layout.execution.weight);
		vec_for_each(trial, &trials->all)
			vec_push(&trial->latencies_ns,
			         (double)timing_predict_ns(&schedule, trial->changes));
	}
	schedule_free(&schedule);
}

static void summarize(const struct trials *trials, struct what_if_grid *grid)
{
	struct sample latency = sample_list_view(&trials->latencies);
	grid->latency = latency_summarize(latency);
	for (size_t i = 0; i < trials->all.count; i++)
		grid->predictions.items[i].latency = latency_summarize(
			sample_with(latency, trials->all.items[i].latencies_ns.items));
}

void model_predict_grid(const struct causal_model *model, struct model_report *report)
{
	struct trials trials = { 0 };
	plan(&trials, model->source, report);
	run(&trials, model, report);
	if (trials.latencies.values.count)
		summarize(&trials, &report->grid);
	else
		vec_free(&report->grid.predictions);

	vec_for_each(trial, &trials.all) {
		free(trial->changes);
		vec_free(&trial->latencies_ns);
	}
	vec_free(&trials.all);
	sample_list_free(&trials.latencies);
}
