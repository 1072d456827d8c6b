#include "server/analyst/reporter/assessment.h"

#include "analysis/variance/diagnose.h"
#include "base/text.h"
#include "server/analyst/bounds.h"
#include "server/analyst/window.h"
#include "trace/detachment.h"
#include "trace/selection.h"

/* Clocks are corrected anew each time, so this works on copies. Returns whether they are all that
 * their sources saw. */
static bool copy_requests(const struct shelf *shelf, struct selection *out)
{
	bool is_unsampled = true;
	vec_for_each(shelved, &shelf->traces) {
		if (!shelved->trace)
			continue;
		struct trace copy = *shelved->trace;
		copy.spans = arena_duplicate(&out->arena, copy.spans, copy.span_count,
		                             sizeof(*copy.spans));
		is_unsampled &= copy.weight <= 1;
		copy.weight *= shelved->scale;
		vec_push(&out->requests, copy);
	}
	vec_sort(&out->requests, trace_compare_starts);
	return is_unsampled;
}

/* Some of the names that a diagnosis makes hold attributes' values, so they must not pile up. But a
 * finding may be copied and kept. It has symbols all over, so any word that is one counts. */
static void keep_names_in(const struct finding *finding, const struct symbol_lease *lease)
{
	for (size_t at = 0; at < sizeof(*finding); at += sizeof(uintptr_t)) {
		uintptr_t word = 0;
		memcpy(&word, (const char *)finding + at, sizeof(word));
		uint32_t index = map_get(&lease->held, word, 0);
		if (index != MAP_MISSING)
			symbol_keep(lease->symbols.items[index]);
	}
}

static void diagnose_shelf(struct assessment *assessment, const struct shelf *shelf,
                           const struct config *config)
{
	struct report *report = &assessment->report;
	struct selection chosen = { 0 };
	struct diagnosis_options options = { .is_excerpt = copy_requests(shelf, &chosen) };
	report->window.diagnosed_count = chosen.requests.count;
	traces_correct(chosen.requests.items, chosen.requests.count, &report->skew);
	selection_hide_spans(&chosen, SPAN_SEARCHED);

	symbol_lease_enter(&assessment->lease);
	diagnose_traces_with(chosen.requests.items, chosen.requests.count, config, options, report);
	symbol_lease_leave();
	vec_for_each(finding, &report->findings)
		keep_names_in(finding, &assessment->lease);
	selection_free(&chosen);
}

/* A group that expectations have divided has fewer requests than were chosen of its type, and keeps
 * its own figures. So does one that was diagnosed whole, as they are exact. */
static void widen_figures(struct report *report, const struct chosen_group *chosen,
                          const struct group_summary *summary)
{
	vec_for_each(group, &report->groups) {
		if (group->parent != GROUP_NONE || group->name != chosen->name)
			continue;
		bool is_type = group->latency.count == chosen->rows.count;
		if (is_type && group->latency.count < summary->count) {
			group->latency = latency_of_summary(summary);
			group->errors = summary->failed_count;
		}
	}
}

static void add_overflow(struct report *report, const struct group_summary *summary)
{
	vec_push(&report->groups, (struct group){ .name = summary->group,
	                                          .parent = GROUP_NONE,
	                                          .errors = summary->failed_count,
	                                          .latency = latency_of_summary(summary) });
	warnings_add(&report->warnings,
	             "%s has too many request types: %s of its requests are counted as %s, and not "
	             "diagnosed; give its spans an http.route",
	             summary->service->text, count_text(summary->count).text, summary->group->text);
}

static void add_figures(struct report *report, const struct choice *choice)
{
	size_t next = 0; /* the chosen groups are in the summaries' order */
	uint64_t rare_count = 0;
	vec_for_each(summary, &choice->summaries.groups) {
		report->trace_count += summary->count;
		report->span_count += summary->span_count;
		if (group_is_overflow(summary->group))
			add_overflow(report, summary);
		else if (next < choice->groups.count)
			widen_figures(report, &choice->groups.items[next++], summary);
		else
			rare_count += summary->count;
	}
	if (rare_count)
		warnings_add(&report->warnings,
		             "more than %d groups: the %s requests of the rarest are not "
		             "diagnosed; choose some with service or operation",
		             GROUPS_MAX - 1, count_text(rare_count).text);
}

static void warn_of_unread(struct warnings *warnings, const struct choice *choice,
                           const struct shelf *shelf)
{
	size_t cut_count = 0;
	vec_for_each(group, &choice->groups)
		cut_count += group->cut_count;
	vec_for_each(shelved, &shelf->traces)
		cut_count += shelved->is_cut;
	if (cut_count)
		warnings_add(warnings,
		             "%s trace%s not diagnosed: more than %s spans, or too many bytes",
		             count_text(cut_count).text, plural(cut_count),
		             count_text(TRACE_MAX_SPANS).text);
	if (shelf->unread_count)
		warnings_add(warnings,
		             "the %s oldest of the chosen requests are not diagnosed: their "
		             "attributes take too much memory",
		             count_text(shelf->unread_count).text);
}

static void warn_of_orphans(struct warnings *warnings, const struct shelf *shelf)
{
	size_t count = 0;
	const struct trace *example = NULL;
	vec_for_each(shelved, &shelf->traces) {
		const struct trace *trace = shelved->trace;
		if (!trace || trace->spans[0].descendants + 1 == trace->span_count)
			continue;
		example = example ?: trace;
		count++;
	}
	if (example)
		warnings_add(warnings,
		             "in %s trace%s, such as %s, spans whose parent has not arrived are "
		             "left out",
		             count_text(count).text, plural(count), trace_text(example).text);
}

void assessment_make(struct assessment *assessment, const struct choice *choice,
                     const struct shelf *shelf, const struct config *config)
{
	warn_of_unread(&assessment->report.warnings, choice, shelf);
	warn_of_orphans(&assessment->report.warnings, shelf);
	diagnose_shelf(assessment, shelf, config);
	add_figures(&assessment->report, choice);
}

void assessment_free(struct assessment *assessment)
{
	report_free(&assessment->report);
	symbol_lease_free(&assessment->lease);
}
