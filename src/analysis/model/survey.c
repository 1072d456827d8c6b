#include "analysis/model/survey.h"

#include <math.h>

#include "analysis/edges/cohort.h"
#include "analysis/model/change.h"
#include "analysis/model/timing.h"
#include "base/text.h"
#include "base/units.h"
#include "base/workers.h"

#define PREVIEW_MAX 20000
#define SLOW_QUANTILE 0.95
#define SLOW_REQUESTS_MIN 20
/* A log's first and last timestamps contradict nothing when they are wrong, except by size. */
#define WILD_OVER_P99 20

/* Weighted sums over requests. */
struct kind_sums {
	uint64_t count;
	double weight, duration_ns;
	double awaited_weight, slack_ns;
	double present_weight, critical_weight;
	struct critical_time time[2];             /* in the rest, and in the slow */
	size_t present_request, critical_request; /* the last that counted, plus 1 */
};

struct survey {
	const struct causal_model *model;
	struct change *changes; /* per kind; NULL for none */
	size_t stride, count;   /* of the requests to time */
	double slow_ns, wild_ns;
	double *latencies_ns, *predictions_ns, *weights; /* a weight of 0 marks one left out */
	size_t worker_count;
	struct kind_sums *sums; /* per worker and kind; NULL for latencies alone */
};

static void add_members(struct kind_sums *sums, const struct schedule *schedule, size_t request)
{
	double weight = schedule->layout.execution.weight;
	for (uint32_t i = 0; i < schedule->layout.members.count; i++) {
		const struct member *member = &schedule->layout.members.items[i];
		if (member->is_finish)
			continue;
		struct kind_sums *sum = &sums[schedule_kind(schedule, i)];
		sum->count++;
		sum->weight += weight;
		sum->duration_ns += weight * (double)(member->end_ns - member->start_ns);
		sum->present_weight += sum->present_request == request + 1 ? 0 : weight;
		sum->present_request = request + 1;
		int64_t slack_ns = timing_slack_ns(schedule, i);
		if (slack_ns != SLACK_ENDLESS) {
			sum->awaited_weight += weight;
			sum->slack_ns += weight * (double)slack_ns;
		}
	}
}

static void add_path(struct kind_sums *sums, const struct schedule *schedule, size_t request,
                     bool is_slow)
{
	double weight = schedule->layout.execution.weight;
	schedule_for_each_cause(step, schedule) {
		if (step->owner == MODEL_NONE)
			continue;
		struct kind_sums *sum = &sums[schedule_kind(schedule, step->owner)];
		if (step->kind == STEP_DELAY) {
			sum->time[is_slow].delay_ns += weight * (double)step->length_ns;
			continue;
		}
		sum->time[is_slow].own_ns += weight * (double)step->length_ns;
		sum->critical_weight += sum->critical_request == request + 1 ? 0 : weight;
		sum->critical_request = request + 1;
	}
}

static void time_requests(void *context, size_t worker)
{
	const struct survey *survey = context;
	struct schedule schedule = { 0 };
	size_t end = survey->count * (worker + 1) / survey->worker_count;
	for (size_t i = survey->count * worker / survey->worker_count; i < end; i++) {
		survey->weights[i] = 0;
		if (!schedule_make(&schedule, survey->model, i * survey->stride) ||
		    schedule.is_broken)
			continue;
		double latency_ns = (double)(schedule.layout.end_ns - schedule.layout.start_ns);
		if (latency_ns > survey->wild_ns)
			continue;
		survey->latencies_ns[i] = latency_ns;
		survey->weights[i] = schedule.layout.execution.weight;
		if (!survey->sums)
			continue;
		struct kind_sums *sums = &survey->sums[worker * survey->model->source->kind_count];
		timing_find_slack(&schedule);
		add_members(sums, &schedule, i);
		add_path(sums, &schedule, i, latency_ns > survey->slow_ns);
		if (survey->changes)
			survey->predictions_ns[i] =
				(double)timing_predict_ns(&schedule, survey->changes);
	}
	schedule_free(&schedule);
}

/* Returns the latencies of those that could be timed. */
static struct sample time_every(struct survey *survey, size_t stride)
{
	survey->stride = stride;
	survey->count = (survey->model->source->request_count + stride - 1) / stride;
	workers_run(survey->worker_count, time_requests, survey);
	size_t kept = 0;
	for (size_t i = 0; i < survey->count; i++) {
		if (!survey->weights[i])
			continue;
		survey->latencies_ns[kept] = survey->latencies_ns[i];
		survey->predictions_ns[kept] = survey->predictions_ns[i];
		survey->weights[kept++] = survey->weights[i];
	}
	return (struct sample){ survey->latencies_ns, survey->weights, kept };
}

static void set_thresholds(struct survey *survey)
{
	survey->slow_ns = survey->wild_ns = INFINITY;
	struct sample preview =
		time_every(survey, survey->model->source->request_count / PREVIEW_MAX + 1);
	if (preview.count < SLOW_REQUESTS_MIN)
		return;
	survey->slow_ns = sample_quantile(preview, SLOW_QUANTILE);
	if (survey->model->has_tasks)
		survey->wild_ns = WILD_OVER_P99 * sample_quantile(preview, 0.99);
}

static double ratio(double sum, double weight)
{
	return weight > 0 ? sum / weight : 0;
}

static struct critical_time time_per(struct critical_time time, double weight)
{
	return (struct critical_time){ ratio(time.own_ns, weight), ratio(time.delay_ns, weight) };
}

static struct critical_time time_sum(struct critical_time a, struct critical_time b)
{
	return (struct critical_time){ a.own_ns + b.own_ns, a.delay_ns + b.delay_ns };
}

static struct kind_sums sum_workers(const struct survey *survey, size_t kind)
{
	struct kind_sums total = { 0 };
	for (size_t worker = 0; worker < survey->worker_count; worker++) {
		const struct kind_sums *part =
			&survey->sums[worker * survey->model->source->kind_count + kind];
		total.count += part->count;
		total.weight += part->weight;
		total.duration_ns += part->duration_ns;
		total.awaited_weight += part->awaited_weight;
		total.slack_ns += part->slack_ns;
		total.present_weight += part->present_weight;
		total.critical_weight += part->critical_weight;
		total.time[0] = time_sum(total.time[0], part->time[0]);
		total.time[1] = time_sum(total.time[1], part->time[1]);
	}
	return total;
}

static int compare_segments(const void *left, const void *right)
{
	const struct segment_summary *a = left;
	const struct segment_summary *b = right;
	int order = COMPARE(critical_time_ns(b->all), critical_time_ns(a->all));
	order = order ? order : COMPARE(a->slack_ns, b->slack_ns);
	return order ? order : strcmp(a->name->text, b->name->text);
}

static void summarize(const struct survey *survey, struct sample latency,
                      struct model_report *report)
{
	double weights[2] = { 0 };
	double sums_ns[2] = { 0 };
	for (size_t i = 0; i < latency.count; i++) {
		bool is_slow = latency.values[i] > survey->slow_ns;
		report->slow_count += is_slow;
		weights[is_slow] += latency.weights[i];
		sums_ns[is_slow] += latency.weights[i] * latency.values[i];
	}
	report->rest_mean_ns = ratio(sums_ns[0], weights[0]);
	report->slow_mean_ns = ratio(sums_ns[1], weights[1]);

	const struct execution_source *source = survey->model->source;
	for (size_t kind = 0; kind < source->kind_count; kind++) {
		struct kind_sums sum = sum_workers(survey, kind);
		struct segment_summary summary = {
			.name = source->kinds[kind].name,
			.count = sum.count,
			.duration_ns = ratio(sum.duration_ns, sum.weight),
			.slack_ns = ratio(sum.slack_ns, sum.awaited_weight),
			.criticality = ratio(sum.critical_weight, sum.present_weight),
			.all = time_per(time_sum(sum.time[0], sum.time[1]),
			                weights[0] + weights[1]),
			.rest = time_per(sum.time[0], weights[0]),
			.slow = time_per(sum.time[1], weights[1]),
			.is_detached = !sum.awaited_weight,
		};
		if (sum.count)
			vec_push(&report->segments, summary);
	}
	vec_sort(&report->segments, compare_segments);
}

void model_survey(const struct causal_model *model, struct model_report *report,
                  struct warnings *warnings)
{
	size_t count = model->source->request_count;
	struct survey survey = {
		.model = model,
		.changes = changes_by_kind(model->source, &report->changes),
		.latencies_ns = NEW(double, count),
		.predictions_ns = NEW(double, count),
		.weights = NEW(double, count),
		.worker_count = workers_count(),
	};
	set_thresholds(&survey);
	survey.sums = NEW(struct kind_sums, survey.worker_count * model->source->kind_count);
	struct sample latency = time_every(&survey, 1);
	if (latency.count) {
		summarize(&survey, latency, report);
		report->latency = latency_summarize(latency);
	}
	if (latency.count && survey.changes)
		report->predicted = latency_summarize(sample_with(latency, survey.predictions_ns));
	if (latency.count < count)
		warnings_add(
			warnings,
			"%s request%s left out of the timings: a timestamp is missing, contradicts "
			"the model or is far out of range",
			count_text(count - latency.count).text, plural(count - latency.count));

	free(survey.changes);
	free(survey.latencies_ns);
	free(survey.predictions_ns);
	free(survey.weights);
	free(survey.sums);
}
