#include "analysis/compare/compare.h"

#include <math.h>

#include "analysis/compare/division.h"
#include "analysis/compare/gap.h"
#include "analysis/compare/regressions.h"
#include "analysis/edges/grouping.h"
#include "analysis/patterns/patterns.h"
#include "base/text.h"
#include "base/units.h"

/* The requests that take part, and the side of each. */
struct roll {
	struct edge_table table;
	VEC(enum side) chosen;
	const struct symbol *key;
	size_t untimed;
};

int min_change_parse(const char *text, struct min_change *out, struct error *err)
{
	struct slice size = slice_of(text);
	int64_t ns = 0;
	double percent = 0;
	bool is_valid = slice_ends_with(size, "%")
	                        ? slice_to_double(slice_range(size, 0, size.length - 1), &percent)
	                        : duration_parse(size, &ns);
	if (!is_valid || !isfinite(percent) || percent < 0 || ns < 0)
		return error_set(err, -EINVAL,
		                 "expected a percentage or a time, such as 10%% or 5ms");
	*out = (struct min_change){ percent / 100, (double)ns };
	return 0;
}

static void enrol(struct roll *roll, const struct trace *request, enum side side)
{
	if (edge_table_add(&roll->table, request, NULL))
		vec_push(&roll->chosen, side);
	else
		roll->untimed++;
}

static void enrol_all(struct roll *roll, const struct selection *selection, enum side side)
{
	vec_for_each(request, &selection->requests)
		enrol(roll, request, side);
}

/* A probe that was on for a while would seem a call that comes and goes. The kernel's spans can
 * stay, as they count as their parent's own time. */
static void hide_searched_spans(struct selection *selection)
{
	selection_hide_spans(selection, SPAN_SEARCHED);
}

static void enrol_inputs(struct roll *roll, const struct compare_plan *plan,
                         struct selection *after, struct report *report)
{
	struct selection *inputs[SIDE_COUNT] = { plan->before, after };
	struct side_summary *sides[SIDE_COUNT] = { &report->comparison->before,
		                                   &report->comparison->after };
	for (enum side side = 0; side < SIDE_COUNT; side++) {
		const char *path = plan->input_names[side];
		side_summary_name(sides[side], sides[side]->name->text, "%s", path);
		hide_searched_spans(inputs[side]);
		enrol_all(roll, inputs[side], side);
		if (!inputs[side]->requests.count)
			warnings_add(&report->warnings, "%s has no requests to compare", path);
	}
}

static int enrol_clusters(struct roll *roll, const struct compare_plan *plan,
                          struct selection *selection, struct report *report, struct error *err)
{
	struct comparison *comparison = report->comparison;
	comparison->is_circular = true;
	side_summary_name(&comparison->before, "fast", "the rest");
	side_summary_name(&comparison->after, "slow", "the slow clusters");
	hide_searched_spans(selection);
	enrol_all(roll, selection, SIDE_BEFORE);
	int rc = clusters_split(&roll->table, plan->metrics, roll->chosen.items,
	                        &comparison->clusters, err);
	return rc ? error_wrap(err, rc, "--cluster-on") : 0;
}

static int divide(struct divider *divider, const struct compare_plan *plan, struct error *err)
{
	if (plan->division == DIVISION_ATTRIBUTE)
		return divide_by_attribute(divider, plan->by, err);
	if (plan->division == DIVISION_CONDITION)
		return divide_on_condition(divider, plan->condition, err);
	divide_at(divider, plan->at_ns);
	return 0;
}

static int enrol_divided(struct roll *roll, const struct compare_plan *plan,
                         struct selection *selection, struct report *report, struct error *err)
{
	size_t count = selection->requests.count;
	struct divider divider = { selection, NEW(enum side, count), .report = report };
	int rc = divide(&divider, plan, err);
	hide_searched_spans(selection);
	for (size_t i = 0; !rc && i < count; i++) {
		if (divider.chosen[i] == SIDE_NEITHER)
			report->comparison->left_out++;
		else
			enrol(roll, &selection->requests.items[i], divider.chosen[i]);
	}
	roll->key = divider.key;
	free(divider.chosen);
	return rc;
}

static void list_groups(const struct edge_table *table, struct report *report)
{
	struct partition groups = group_by_type(table);
	vec_for_each(part, &groups.parts) {
		struct cohort cohort = cohort_make(table, &part->members);
		vec_push(&report->groups, cohort_as_group(&cohort, part->name, GROUP_NONE));
		cohort_free(&cohort);
	}
	partition_warn_of_overflow(&groups, "compared", &report->warnings);
	partition_free(&groups);
}

/* No slow cluster leaves nothing to compare, which is good news if one could have shown. */
static void judge_unclustered(const struct roll *roll, struct report *report)
{
	size_t needed = roll->table.config->thresholds.min_requests;
	size_t judged = 0;
	vec_for_each(group, &report->groups)
		judged += group->latency.count >= needed ? group->latency.count : 0;
	if (2 * judged > roll->chosen.count)
		report->verdict = VERDICT_HEALTHY;
	else
		warn_of_small_groups(&report->warnings, "clustered", needed,
		                     roll->chosen.count - judged, roll->chosen.count);
}

static void compare_sides(const struct roll *roll, struct report *report)
{
	struct comparison *comparison = report->comparison;
	struct sides sides = sides_make(&roll->table, roll->chosen.items, roll->key);
	struct study study = study_make(&sides, comparison);
	list_groups(&roll->table, report);
	gap_explain(&study, comparison);
	if (comparison_has_both_sides(comparison)) {
		regressions_find(&study, report);
		comparison->patterns = patterns_find(&sides);
	} else if (comparison->division == DIVISION_CLUSTERS && roll->chosen.count) {
		judge_unclustered(roll, report);
	}
	study_free(&study);
	sides_free(&sides);
}

int compare_requests(const struct compare_plan *plan, struct selection *selection,
                     const struct config *config, struct report *report, struct error *err)
{
	report->comparison = comparison_new(plan->division, plan->min_change);
	struct roll roll = { .table.config = config };
	int rc = 0;
	if (plan->division == DIVISION_INPUTS)
		enrol_inputs(&roll, plan, selection, report);
	else if (!selection->requests.count)
		warnings_add(&report->warnings, "there are no requests to compare");
	else if (plan->division == DIVISION_CLUSTERS)
		rc = enrol_clusters(&roll, plan, selection, report, err);
	else
		rc = enrol_divided(&roll, plan, selection, report, err);

	warn_of_untimed(&report->warnings, roll.untimed);
	if (!rc)
		compare_sides(&roll, report);
	vec_free(&roll.chosen);
	edge_table_free(&roll.table);
	return rc;
}

enum division compare_plan_division(const struct compare_plan *plan, bool by_clusters)
{
	if (plan->by)
		return DIVISION_ATTRIBUTE;
	if (plan->at_ns)
		return DIVISION_TIME;
	if (plan->condition->key)
		return DIVISION_CONDITION;
	return by_clusters ? DIVISION_CLUSTERS : DIVISION_INPUTS;
}
