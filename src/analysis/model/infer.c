#include "analysis/model/infer.h"

#include "analysis/model/change.h"
#include "analysis/model/grid.h"
#include "analysis/model/relations.h"
#include "analysis/model/survey.h"
#include "base/text.h"
#include "base/units.h"

#define ENOUGH_REQUESTS 100

static int check(const struct execution_source *source, const change_list *changes,
                 struct error *err)
{
	if (!source->request_count)
		return error_set(err, -ENODATA,
		                 "there are no timed requests to learn a model from");
	if (!source->kind_count)
		return error_set(err, -ENODATA,
		                 "there are no segments: no task has two events in one request");
	vec_for_each(change, changes) {
		int rc = change_check(change, source, err);
		if (rc)
			return rc;
	}
	return 0;
}

static int show_request(const struct causal_model *model, const char *id_text,
                        struct model_report *report, struct error *err)
{
	const struct execution_source *source = model->source;
	struct trace_id id = trace_id_parse(slice_of(id_text));
	for (size_t i = 0; i < source->request_count; i++) {
		struct id_text text = source->id(source->context, i);
		if (!trace_id_equals(id, trace_id_parse(slice_of(text.text))))
			continue;
		if (model_survey_request(model, i, report))
			return 0;
		return error_set(err, -EINVAL,
		                 "request %s has no segments, or times that cannot be", id_text);
	}
	return error_set(err, -ENOENT, "no request %s among the %s in the input", id_text,
	                 count_text(source->request_count).text);
}

int model_infer(const struct execution_source *source, struct inference_options options,
                struct model_report *report, struct warnings *warnings, struct error *err)
{
	int rc = check(source, &report->changes, err);
	if (rc)
		return rc;
	if (source->request_count < ENOUGH_REQUESTS)
		warnings_add(warnings,
		             "too few requests: a model needs %d and is best from 2,000; with %zu, "
		             "segments may keep an order by chance, and locks may not show",
		             ENOUGH_REQUESTS, source->request_count);

	struct causal_model model = { .source = source, .clock_error_ns = options.clock_error_ns };
	model_learn(&model, warnings);
	report->request_count = source->request_count;
	report->sampled_count = model.sampled_count;
	model_list_relations(&model, report);
	model_survey(&model, report, warnings);
	if (report->segments.count && !report->latency.p50_ns)
		warnings_add(warnings, "most requests take no time at all: the timestamps are too "
		                       "coarse to show what waits for what");
	if (!report->segments.count)
		rc = error_set(err, -ENODATA, "no request has timestamps that fit together");
	else if (options.request)
		rc = show_request(&model, options.request, report, err);
	if (!rc && options.wants_grid)
		model_predict_grid(&model, report);
	model_free(&model);
	return rc;
}
