#include "analysis/compare/regressions.h"

#include "analysis/compare/describe.h"
#include "base/units.h"

static void add_finding(const struct study *study, const struct slow_cause *cause,
                        struct report *report)
{
	const struct comparison *comparison = report->comparison;
	bool has_condition = comparison->division == DIVISION_ATTRIBUTE ||
	                     comparison->division == DIVISION_CONDITION;
	vec_push(
		&report->findings,
		cause_describe(study, cause, has_condition ? comparison->after.description : NULL));
}

static void note_improvements(const struct study *study, const cause_list *causes,
                              struct comparison *comparison)
{
	vec_for_each(cause, causes) {
		const struct symptom *leader = cause->symptoms.items;
		const struct size *size = &leader->slowdown.size;
		vec_push(&comparison->improvements,
		         slowdown_note(study, leader->place, &leader->slowdown,
		                       (struct figures){ size->slow_ns, size->usual_ns }));
	}
}

static void note_side_branches(const struct study *study, const struct site_change *sites,
                               struct comparison *comparison)
{
	for (uint32_t i = 0; i < study->table->sites.count; i++) {
		const struct slowdown *slowdown = &sites[i].slowdowns[SIDE_AFTER];
		const struct size *size = &slowdown->size;
		struct figures call_ns = { size->usual_call_ns, size->slow_call_ns };
		bool is_hidden =
			size->impact_ns < size->slow_ns - size->usual_ns || size->calls < 1;
		if (slowdown->is_real && is_hidden && !slowdown_matters(study, slowdown) &&
		    figures_change(call_ns) >= study_min_change_ns(study, size->latency_ns))
			vec_push(&comparison->off_path,
			         slowdown_note(study, edge_table_place(study->table, i), slowdown,
			                       call_ns));
	}
}

static void examine_places(const struct study *study, struct report *report)
{
	struct site_change *sites = site_changes_find(study);
	struct structure structure = structure_compare(study);
	vec_for_each(call, &structure.calls)
		vec_push(&report->comparison->structure, call->change);

	cause_list causes = causes_find(study, sites, &structure, SIDE_AFTER);
	vec_for_each(cause, &causes)
		add_finding(study, cause, report);
	causes_free(&causes);
	if (!study->is_circular) {
		causes = causes_find(study, sites, &structure, SIDE_BEFORE);
		note_improvements(study, &causes, report->comparison);
		causes_free(&causes);
		note_side_branches(study, sites, report->comparison);
	}
	structure_free(&structure);
	site_changes_free(study, sites);
}

/* NULL if no place has more time than it had. */
static const struct difference *largest_rise(const struct comparison *comparison)
{
	vec_for_each(difference, &comparison->differences) {
		if (figures_change(difference->time_ns) > 0)
			return difference;
	}
	return NULL;
}

static void add_diffuse_finding(const struct study *study, const visit_list *visits,
                                const struct slowdown *slowdown, struct report *report)
{
	const struct difference *largest = largest_rise(report->comparison);
	if (!largest)
		return;
	struct place place = largest->place;
	struct symptom symptom = {
		.place = place,
		.blamed = place_far_end(place),
		.site = INDEX_NONE,
		.context = largest->context,
		.visits = visits,
		.slowdown = *slowdown,
	};
	struct slow_cause cause = {
		.extent = EXTENT_EVERYWHERE,
		.symptoms = { .items = &symptom, .count = 1 },
		.impact_ns = slowdown->size.impact_ns,
		.stake_ns = slowdown->size.stake_ns,
	};
	add_finding(study, &cause, report);
}

/* Whether the requests look slower by enough to matter, be it chance or not. */
static bool seems_slower(const struct study *study, const visit_list *visits,
                         struct warnings *warnings)
{
	struct series series = series_make(study, visits, INDEX_NONE);
	struct size size = size_of_shift(&series, SIDE_AFTER);
	series_free(&series);
	if (size.impact_ns < study_min_change_ns(study, size.latency_ns))
		return false;
	warnings_add(warnings,
	             "requests seem %s slower, but %s and %s are too few to tell that from chance",
	             duration_text(size.impact_ns).text,
	             count_text(study->counts[SIDE_BEFORE]).text,
	             count_text(study->counts[SIDE_AFTER]).text);
	return true;
}

/* A gate must not pass requests that are slower, just because no one place is to blame. Returns
 * whether they may be. */
static bool examine_whole(const struct study *study, struct report *report)
{
	visit_list visits = { 0 };
	for (uint32_t i = 0; i < study->table->requests.count; i++) {
		const struct request *request = &study->table->requests.items[i];
		double ns = request->latency_ns - request->ignored_ns;
		if (study->labels[i].side != SIDE_NEITHER)
			vec_push(&visits, visit_of_times(study, i, 1, ns, 1, ns));
	}
	struct slowdown slowdowns[SIDE_COUNT];
	slowdowns_find(study, &visits, FULL_BURDENS, slowdowns);
	if (slowdown_matters(study, &slowdowns[SIDE_AFTER]))
		add_diffuse_finding(study, &visits, &slowdowns[SIDE_AFTER], report);
	bool may_be = report->findings.count || seems_slower(study, &visits, &report->warnings);
	vec_free(&visits);
	return may_be;
}

static bool has_enough_requests(const struct study *study, struct report *report)
{
	const struct comparison *comparison = report->comparison;
	size_t needed = study->table->config->thresholds.min_requests;
	size_t all = comparison->after.latency.count;
	if (MIN(comparison->before.latency.count, all) < needed)
		warnings_add(&report->warnings,
		             "too few requests: each side needs %zu to rule a slowdown out, and "
		             "they have %s and %s",
		             needed, count_text(comparison->before.latency.count).text,
		             count_text(all).text);
	else if (MIN(study->counts[SIDE_BEFORE], study->counts[SIDE_AFTER]) < needed ||
	         2 * study->counts[SIDE_AFTER] < all)
		warnings_add(&report->warnings,
		             "too few requests are alike: only %s of %s and %s of %s are in groups "
		             "that both sides have",
		             count_text(study->counts[SIDE_BEFORE]).text,
		             count_text(comparison->before.latency.count).text,
		             count_text(study->counts[SIDE_AFTER]).text, count_text(all).text);
	else
		return true;
	return false;
}

void regressions_find(const struct study *study, struct report *report)
{
	examine_places(study, report);
	bool is_in_doubt = !report->findings.count && examine_whole(study, report);
	bool has_enough = has_enough_requests(study, report);
	if (report->findings.count)
		report->verdict = VERDICT_FOUND;
	else
		report->verdict =
			has_enough && !is_in_doubt ? VERDICT_HEALTHY : VERDICT_INCONCLUSIVE;
}
