#include "trace/selection.h"

#include "base/text.h"
#include "base/units.h"

static bool is_root(const struct selector *selector, struct naming *naming, const struct span *span)
{
	if (span->flags & SPAN_SYNTHETIC)
		return false;
	if (selector->service && !name_matches(selector->service, span->resource->service->text))
		return false;
	return !selector->operation || name_matches(selector->operation, span->name->text) ||
	       name_matches(selector->operation, naming_operation(naming, span)->text);
}

static bool meets_conditions(const struct selector *selector, const struct trace *trace,
                             uint32_t root)
{
	vec_for_each(condition, &selector->conditions) {
		if (!condition_holds(condition, trace, root))
			return false;
	}
	return true;
}

static bool is_in_group(const char *group, struct naming *naming, const struct trace *request)
{
	struct buffer name = { 0 };
	naming_write_request_type(naming, request, &name);
	if (request->spans[0].status == SPAN_STATUS_ERROR)
		buffer_append(&name, slice_of(FAILED_GROUP_SUFFIX));
	bool is_same = slice_is(buffer_slice(&name), group);
	buffer_free(&name);
	return is_same;
}

static void offer(struct selection *selection, const struct selector *selector,
                  struct naming *naming, const struct trace *trace, uint32_t root)
{
	int64_t start_ns = trace->spans[root].start_ns;
	if (start_ns < selector->since_ns ||
	    (selector->until_ns && start_ns >= selector->until_ns)) {
		selection->outside_time++;
		return;
	}
	if (!meets_conditions(selector, trace, root)) {
		selection->failing_condition++;
		return;
	}
	bool is_whole_trace = !selector->service && !selector->operation;
	struct trace request =
		is_whole_trace ? *trace : trace_subtree(trace, root, &selection->arena);
	if (selector->group && !is_in_group(selector->group, naming, &request)) {
		selection->outside_group++;
		return;
	}
	if (selector->sample_rate)
		request.weight = 1 / selector->sample_rate;
	vec_push(&selection->requests, request);
}

static void offer_matching_spans(struct selection *selection, const struct selector *selector,
                                 struct naming *naming, const struct trace *trace)
{
	bool found = false;
	for (uint32_t i = 0; i < trace->span_count; i++) {
		if (!is_root(selector, naming, &trace->spans[i]))
			continue;
		offer(selection, selector, naming, trace, i);
		found = true;
		i += trace->spans[i].descendants;
	}
	selection->without_root += !found;
}

void selection_make(struct selection *selection, const struct selector *selector,
                    const struct trace *traces, size_t count)
{
	struct naming naming = { 0 };
	for (size_t i = 0; i < count; i++) {
		if (selector->service || selector->operation)
			offer_matching_spans(selection, selector, &naming, &traces[i]);
		else
			offer(selection, selector, &naming, &traces[i], 0);
	}
	vec_sort(&selection->requests, trace_compare_starts);
	naming_free(&naming);
}

static bool lacks_flags(void *flags, const struct span *span, const struct attribute *attribute)
{
	return attribute || !(span->flags & *(const unsigned *)flags);
}

void selection_hide_spans(struct selection *selection, unsigned flags)
{
	vec_for_each(request, &selection->requests) {
		bool has_any = false;
		for (uint32_t i = 0; i < request->span_count; i++)
			has_any |= request->spans[i].flags & flags;
		if (has_any)
			*request = trace_view(request, lacks_flags, &flags, &selection->arena);
	}
}

static void warn_of_left_out(struct warnings *warnings, size_t count, const char *what,
                             const char *reason)
{
	if (count)
		warnings_add(warnings, "%s %s%s left out: %s", count_text(count).text, what,
		             plural(count), reason);
}

/* Leaving requests out is what the flags are for, so it is news only when nothing remains, or when
 * the reason is that a span was not found. */
void selection_warn(const struct selection *selection, struct warnings *warnings)
{
	warn_of_left_out(warnings, selection->without_root, "trace",
	                 "no span matches --service and --operation");
	if (selection->requests.count)
		return;
	warn_of_left_out(warnings, selection->outside_time, "request",
	                 "not between --since and --until");
	warn_of_left_out(warnings, selection->failing_condition, "request",
	                 "--where does not hold");
	warn_of_left_out(warnings, selection->outside_group, "request", "not of that --group");
}

void selection_free(struct selection *selection)
{
	vec_free(&selection->requests);
	arena_free(&selection->arena);
}
