#include "analysis/anomalies/cut_off.h"

#include "base/text.h"
#include "base/units.h"

#define FAR_OLDER 2
#define YOUNG_NS (100 * NS_PER_MS) /* whatever the others took */

static bool find_age_ns(const struct trace *trace, double *out)
{
	bool is_cut_off =
		attribute_to_number(attributes_find(trace->spans->attributes, CUT_OFF_KEY), out);
	*out *= NS_PER_US;
	return is_cut_off;
}

static double slowest_like_ns(const struct selection *selection, const struct span *root)
{
	int64_t slowest_ns = 0;
	vec_for_each(trace, &selection->requests) {
		const struct span *other = trace->spans;
		if (other->name == root->name && !(other->flags & SPAN_UNFINISHED))
			slowest_ns = MAX(slowest_ns, span_duration_ns(other));
	}
	return (double)slowest_ns;
}

static bool was_under_way(const struct selection *selection, const struct trace *trace)
{
	double age_ns = 0;
	return find_age_ns(trace, &age_ns) &&
	       (age_ns < YOUNG_NS || age_ns < FAR_OLDER * slowest_like_ns(selection, trace->spans));
}

void cut_off_leave_out(struct selection *selection, struct warnings *warnings)
{
	__typeof__(selection->requests) kept = { 0 };
	vec_for_each(trace, &selection->requests) {
		if (!was_under_way(selection, trace))
			vec_push(&kept, *trace);
	}
	size_t count = selection->requests.count - kept.count;
	vec_free(&selection->requests);
	selection->requests = kept;
	if (count)
		warnings_add(warnings, "left out %s flow%s that the end of the run had cut off",
		             count_text(count).text, plural(count));
}
