#include "analysis/model/change.h"
#include "analysis/model/survey.h"
#include "analysis/model/timing.h"

static int compare_starts(const void *left, const void *right)
{
	const struct timed_segment *a = left;
	const struct timed_segment *b = right;
	int order = COMPARE(a->start_ns, b->start_ns);
	order = order ? order : COMPARE(b->duration_ns, a->duration_ns);
	return order ? order : strcmp(a->name->text, b->name->text);
}

static void list_members(const struct causal_model *model, const struct schedule *schedule,
                         struct model_report *report)
{
	const struct layout *layout = &schedule->layout;
	bool *is_critical = NEW(bool, layout->members.count);
	schedule_for_each_cause(step, schedule) {
		if (step->owner != MODEL_NONE && step->kind != STEP_DELAY)
			is_critical[step->owner] = true;
	}
	for (uint32_t i = 0; i < layout->members.count; i++) {
		const struct member *member = &layout->members.items[i];
		int64_t slack_ns = timing_slack_ns(schedule, i);
		struct timed_segment segment = {
			.name = model->source->kinds[schedule_kind(schedule, i)].name,
			.start_ns = member->start_ns - layout->start_ns,
			.duration_ns = member->end_ns - member->start_ns,
			.slack_ns = slack_ns,
			.is_critical = is_critical[i],
			.is_detached = slack_ns == SLACK_ENDLESS,
		};
		if (!member->is_finish)
			vec_push(&report->request, segment);
	}
	vec_sort(&report->request, compare_starts);
	free(is_critical);
}

bool model_survey_request(const struct causal_model *model, size_t request,
                          struct model_report *report)
{
	struct schedule schedule = { 0 };
	struct change *changes = changes_by_kind(model->source, &report->changes);
	bool is_timed = schedule_make(&schedule, model, request);
	if (is_timed) {
		timing_find_slack(&schedule);
		list_members(model, &schedule, report);
		report->request_id = model->source->id(model->source->context, request);
		report->request_ns = schedule.layout.end_ns - schedule.layout.start_ns;
		report->request_predicted_ns = timing_predict_ns(&schedule, changes);
	}
	free(changes);
	schedule_free(&schedule);
	return is_timed;
}
