/* What analyze, anomalies, compare and model do, on the stored traces. */
#include "analysis/anomalies/anomalies.h"
#include "analysis/compare/division.h"
#include "analysis/model/change.h"
#include "analysis/model/infer.h"
#include "analysis/model/span_source.h"
#include "analysis/variance/diagnose.h"
#include "report/model_render.h"
#include "report/render.h"
#include "server/api/recording.h"

static int respond_with_report(struct call *call)
{
	FILE *out = call_respond_json(call);
	report_write_json(out, &call->report);
	return fclose(out);
}

int answer_fresh_report(struct call *call)
{
	struct recording recording = { 0 };
	struct selection *selection = &recording.selection;
	int rc = call_default_to_window(call) ?: recording_load(&recording, call);
	if (!rc) {
		symbol_lease_enter(&call->lease);
		selection_hide_spans(selection, SPAN_SEARCHED);
		diagnose_traces(selection->requests.items, selection->requests.count, call->config,
		                &call->report);
	}
	recording_free(&recording);
	return rc ?: respond_with_report(call);
}

/* Unless told otherwise, what is held against a baseline is what came after it. */
static void begin_after_baseline(struct parameters *parameters)
{
	struct time_range *range = &parameters->rows.range;
	if (!range->since_ns && !range->until_ns)
		range->since_ns = parameters->baseline.until_ns;
}

int answer_anomalies(struct call *call)
{
	const struct selector *given = &call->parameters.selector;
	struct selector same_roots = { .service = given->service, .operation = given->operation };
	struct recording examined = { 0 };
	struct recording good = { 0 };
	begin_after_baseline(&call->parameters);
	int rc = recording_load(&examined, call);
	if (!rc && call_has_baseline(call)) {
		rc = recording_load_baseline(&good, call, &same_roots);
		if (!good.selection.requests.count)
			warnings_add(&call->report.warnings,
			             "the baseline has no requests to compare with");
	}
	if (!rc) {
		symbol_lease_enter(&call->lease);
		anomalies_find_in_recording(&examined.selection, &good.selection, call->config,
		                            &call->report);
	}
	recording_free(&examined);
	recording_free(&good);
	return rc ?: respond_with_report(call);
}

static int plan_comparison(struct call *call, struct compare_plan *plan)
{
	const struct parameters *given = &call->parameters;
	struct error *err = &call->err;
	*plan = (struct compare_plan){
		.min_change = MIN_CHANGE_DEFAULT,
		.input_names = { [SIDE_BEFORE] = "the baseline",
		                 [SIDE_AFTER] = "the period examined" },
		.at_ns = given->at_ns,
		.by = given->by,
		.condition = &given->split,
		.metrics = { given->cluster_on.items, given->cluster_on.count },
	};
	plan->division = compare_plan_division(plan, given->auto_split);
	if (!!given->by + !!given->at_ns + !!given->split.key + given->auto_split +
	            call_has_baseline(call) !=
	    1)
		return error_set(err, -EINVAL,
		                 "choose one of by, at, split, auto_split and baseline_until");
	if (given->cluster_on.count && !given->auto_split)
		return error_set(err, -EINVAL, "cluster_on goes with auto_split");
	if (given->min_change && min_change_parse(given->min_change, &plan->min_change, err))
		return error_wrap(err, -EINVAL, "min_change=%s", given->min_change);
	if (given->by && divide_by_attribute_check(given->by, err))
		return error_wrap(err, -EINVAL, "by=%s", given->by);
	return 0;
}

int answer_compare(struct call *call)
{
	struct compare_plan plan;
	symbol_lease_enter(&call->lease);
	int rc = call_blame(call, plan_comparison(call, &plan));
	symbol_lease_leave();

	struct recording after = { 0 };
	struct recording before = { 0 };
	begin_after_baseline(&call->parameters);
	rc = rc ?: recording_load(&after, call);
	if (!rc && call_has_baseline(call))
		rc = recording_load_baseline(&before, call, &call->parameters.selector);
	if (!rc) {
		symbol_lease_enter(&call->lease);
		plan.before = &before.selection;
		rc = call_blame(call, compare_requests(&plan, &after.selection, call->config,
		                                       &call->report, &call->err));
	}
	recording_free(&after);
	recording_free(&before);
	return rc ?: respond_with_report(call);
}

static int infer_model(struct call *call, const struct selection *selection,
                       struct span_source *spans, struct model_report *model)
{
	const text_list *what_ifs = &call->parameters.what_ifs;
	int rc = changes_parse(what_ifs->items, what_ifs->count, &model->changes, &call->err);
	if (rc)
		return rc;
	if (!selection->requests.count)
		return error_set(&call->err, -ENODATA,
		                 "no stored request is chosen, and a model needs some");
	struct warnings *warnings = &call->report.warnings;
	span_source_add_all(spans, selection, warnings);
	struct inference_options options = { .request = call->parameters.trace };
	return model_infer(&spans->source, options, model, warnings, &call->err);
}

int answer_model(struct call *call)
{
	struct recording recording = { 0 };
	struct span_source spans = { 0 };
	struct model_report model = { 0 };
	int rc = recording_load(&recording, call);
	symbol_lease_enter(&call->lease);
	rc = rc ?: call_blame(call, infer_model(call, &recording.selection, &spans, &model));
	if (!rc) {
		FILE *out = call_respond_json(call);
		model_write_json(out, &model, &call->report.skew, &call->report.warnings);
		fclose(out);
	}
	model_report_free(&model);
	span_source_free(&spans);
	recording_free(&recording);
	return rc;
}
