#include "analysis/variance/outliers.h"

#include <math.h>

#include "base/clock.h"
#include "base/units.h"

#define LONE_MAX 2
#define LONE_FACTOR 4 /* how many times further from the median than the next request */
#define LONE_VARIANCE_SHARE 0.3

static double excess_at(const struct cohort *cohort, size_t slower_count)
{
	return cohort->latency.values[cohort->order[cohort->count - 1 - slower_count]] -
	       cohort->median_ns;
}

static size_t count_lone(const struct cohort *cohort)
{
	size_t lone = 0;
	double squares = 0;
	for (size_t count = 1; count <= LONE_MAX && 2 * count < cohort->count; count++) {
		size_t member = cohort->order[cohort->count - count];
		double excess_ns = excess_at(cohort, count - 1);
		squares += cohort->latency.weights[member] * excess_ns * excess_ns;
		if (excess_ns > fmax(LONE_FACTOR * excess_at(cohort, count), cohort->median_ns) &&
		    squares >=
		            LONE_VARIANCE_SHARE * cohort->moments.variance * cohort->moments.weight)
			lone = count;
	}
	return lone;
}

/* A hunt explains a request that is slower than its threshold. */
static bool deserves_warning(const struct config *config, const struct request *request)
{
	return request->critical_count && request->latency_ns >= config->thresholds.min_impact_ns &&
	       (!config->hunted_ns || request->latency_ns < (double)config->hunted_ns);
}

/* A hunt needs time to sample, and a threshold that is well above the usual. */
static void suggest_hunt(struct buffer *out, const struct cohort *cohort,
                         const struct request *request)
{
	double threshold_ms = pow(10, floor(log10(request->latency_ns / 2 / NS_PER_MS)));
	if (cohort->table->config->can_hunt && threshold_ms >= 1 &&
	    threshold_ms * NS_PER_MS > 2 * cohort->median_ns)
		buffer_printf(out, "; --slower-than %.0fms would explain the next one",
		              threshold_ms);
}

static void warn(const struct cohort *cohort, const struct request *request,
                 const struct symbol *group, struct warnings *warnings)
{
	const struct piece *longest = request->pieces;
	request_for_each_critical_piece(piece, request)
		longest = piece->time_ns > longest->time_ns ? piece : longest;
	struct frame frame =
		edge_table_place(cohort->table, piece_site(cohort->table, longest)).operation;
	struct buffer text = { 0 };
	buffer_printf(&text,
	              "%s: trace %s took %s against a usual %s, %s of it in %s's %s; "
	              "too rare to diagnose, so it was set aside",
	              group->text, trace_text(request->trace).text,
	              duration_text(request->latency_ns).text,
	              duration_text(cohort->median_ns).text, duration_text(longest->time_ns).text,
	              frame.service->text, frame.name->text);
	suggest_hunt(&text, cohort, request);
	warnings_add(warnings, "%s", text.data);
	buffer_free(&text);
}

request_list outliers_set_aside(const struct cohort *cohort, const struct symbol *group,
                                struct warnings *warnings)
{
	size_t lone = count_lone(cohort);
	double limit_ns = cohort->latency.values[cohort->order[cohort->count - 1 - lone]];
	request_list remaining = { 0 };
	for (size_t i = 0; i < cohort->count; i++) {
		if (cohort->latency.values[i] <= limit_ns)
			vec_push(&remaining, cohort->members[i]);
		else if (warnings && deserves_warning(cohort->table->config, cohort->members[i]))
			warn(cohort, cohort->members[i], group, warnings);
	}
	return remaining;
}
