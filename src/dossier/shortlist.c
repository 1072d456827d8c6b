#include "dossier/shortlist.h"

#include "analysis/edges/grouping.h"

/* With --service or --operation, an id may stand for many requests. */
#define REQUESTS_PER_NAMED_TRACE 8

static const struct symbol *group_of(struct naming *naming, const struct trace *request)
{
	return group_name_of_type(naming_request_type(naming, request),
	                          request->spans[0].status == SPAN_STATUS_ERROR);
}

static int compare_slowest_in_group(const void *left, const void *right)
{
	const struct shortlisted *a = left;
	const struct shortlisted *b = right;
	return COMPARE(a->group->hash, b->group->hash)
	               ?: COMPARE(span_duration_ns(b->request->spans),
	                          span_duration_ns(a->request->spans))
	               ?: trace_compare_starts(a->request, b->request);
}

static int compare_turns(const void *left, const void *right)
{
	const struct shortlisted *a = left;
	const struct shortlisted *b = right;
	return COMPARE(a->turn, b->turn)
	               ?: COMPARE(b->group_size, a->group_size)
	               ?: compare_slowest_in_group(a, b);
}

/* Even turns go down from the slowest. Odd ones take the median, the quartiles, the eighths... */
static void take_turns(struct shortlisted *members, size_t count)
{
	for (size_t rank = 0; rank < count; rank++) {
		members[rank].group_size = count;
		members[rank].turn = 2 * (int64_t)rank;
	}
	int64_t turn = 1;
	for (size_t parts = 2; parts <= count; parts *= 2) {
		for (size_t part = 1; part < parts; part += 2, turn += 2) {
			struct shortlisted *member = &members[count * part / parts];
			member->turn = MIN(member->turn, turn);
		}
	}
}

static void name_trace(struct map *named, struct slice text)
{
	struct trace_id id = trace_id_parse(text);
	if (!trace_id_is_zero(id))
		map_get_or_add(named, id.high, id.low, named->count);
}

/* From an id to its place in line. Every finding gets one example before any gets a second. */
static struct map find_named(const struct dossier *dossier)
{
	const struct report *report = dossier->material.report;
	struct map named = { 0 };
	for (size_t i = 0; i < FINDING_EXAMPLES_MAX; i++) {
		vec_for_each(finding, &report->findings) {
			if (i < finding->example_count)
				name_trace(&named, slice_of(finding->examples[i].trace.text));
			name_trace(&named, slice_of(finding->wait.blocker.trace.text));
			name_trace(&named, slice_of(finding->anomaly.worst.neighbour.text));
		}
	}
	vec_for_each(flow, &report->flows)
		name_trace(&named, slice_of(flow->trace.text));
	vec_for_each(flow, &report->flows)
		name_trace(&named, slice_of(flow->neighbour.text));
	vec_for_each(id, &dossier->wanted_traces)
		map_get_or_add(&named, id->high, id->low, named.count);
	return named;
}

/* The page leads from a wait in a named request to the request that it waited for. */
static void name_holders(struct map *named, const shortlist *list)
{
	size_t named_count = named->count;
	vec_for_each(entry, list) {
		const struct span *spans = entry->request->spans;
		if (map_get(named, spans->trace.high, spans->trace.low) >= named_count)
			continue;
		for (uint32_t i = 0; i < entry->request->span_count; i++)
			name_trace(named, attribute_slice(attributes_find(spans[i].attributes,
			                                                  BLOCKER_TRACE_KEY)));
	}
}

static void advance_named(shortlist *list, const struct dossier *dossier)
{
	struct map named = find_named(dossier);
	name_holders(&named, list);
	size_t *advanced = NEW(size_t, named.count + 1);
	vec_for_each(entry, list) {
		struct trace_id id = entry->request->spans[0].trace;
		uint32_t place = map_get(&named, id.high, id.low);
		if (place != MAP_MISSING && advanced[place]++ < REQUESTS_PER_NAMED_TRACE)
			entry->turn = (int64_t)place - (int64_t)named.count;
	}
	free(advanced);
	map_free(&named);
}

static void add_requests(shortlist *list, const struct selection *selection)
{
	struct naming naming = { 0 };
	vec_for_each(request, &selection->requests)
		vec_push(list, (struct shortlisted){ .request = request,
		                                     .group = group_of(&naming, request) });
	naming_free(&naming);
}

shortlist shortlist_make(const struct dossier *dossier)
{
	shortlist list = { 0 };
	add_requests(&list, dossier->material.selection);
	if (dossier->material.baseline)
		add_requests(&list, dossier->material.baseline);

	vec_sort(&list, compare_slowest_in_group);
	for (size_t first = 0, end = 0; first < list.count; first = end) {
		while (end < list.count && list.items[end].group == list.items[first].group)
			end++;
		take_turns(&list.items[first], end - first);
	}
	advance_named(&list, dossier);
	vec_sort(&list, compare_turns);
	return list;
}
