#include "control/exhibits.h"

/* Examples are kept whatever these say. */
#define SPANS_EACH_MAX 50000
#define SPANS_MAX 500000

typedef VEC(const struct trace *) trace_references;

static void want(struct map *wanted, struct trace_id id)
{
	map_set(wanted, id.high, id.low, 0);
}

static void want_named(struct map *wanted, const struct id_text *id)
{
	if (id->text[0])
		want(wanted, trace_id_parse(slice_of(id->text)));
}

static void want_examples(struct map *wanted, const struct finding *finding)
{
	for (size_t i = 0; i < finding->example_count; i++)
		want_named(wanted, &finding->examples[i].trace);
	want_named(wanted, &finding->wait.blocker.trace);
}

/* The latest that were recorded with the points which are on now. Returns how many. */
static size_t want_latest(struct map *wanted, const struct investigation *investigation,
                          int64_t since_ns, size_t max_spans)
{
	const struct window *window = &investigation->window;
	size_t count = 0;
	for (size_t i = window->traces.count, spans = 0; i-- > 0 && spans < max_spans;) {
		const struct trace *trace = window->traces.items[i];
		if (trace->spans[0].start_ns < since_ns)
			continue;
		want(wanted, trace->spans[0].trace);
		spans += trace->span_count;
		count++;
	}
	return count;
}

static void take_if_wanted(struct map *wanted, const struct trace *trace, trace_references *out)
{
	struct trace_id id = trace->spans[0].trace;
	if (map_get(wanted, id.high, id.low) == MAP_MISSING)
		return;
	map_remove(wanted, id.high, id.low);
	vec_push(out, trace);
}

/* A part of a request is taken only if the whole is not there. */
static void take_from_windows(struct map *wanted, const struct scene *scene, trace_references *out)
{
	for (int takes_parts = 0; takes_parts <= 1; takes_parts++) {
		vec_for_each(each, &scene->investigations) {
			if ((*each)->is_inner != takes_parts)
				continue;
			vec_for_each(trace, &(*each)->window.traces)
				take_if_wanted(wanted, *trace, out);
		}
	}
}

static size_t spans_left(const exhibit_list *exhibits)
{
	size_t spans = 0;
	vec_for_each(exhibit, exhibits)
		spans += exhibit->requests.span_count;
	return MIN(SPANS_MAX - MIN(spans, SPANS_MAX), SPANS_EACH_MAX);
}

/* With `concluder`, its latest requests are kept beside the examples. */
static void keep(exhibit_list *exhibits, const struct scene *scene, const struct finding *finding,
                 const struct investigation *concluder)
{
	if (!finding->example_count)
		return;
	uint64_t key = hash_pair(slice_hash(slice_of(finding->examples[0].trace.text)),
	                         hash_pair(finding_id(finding), finding->latency.count));
	vec_for_each(exhibit, exhibits) {
		if (exhibit->key == key) {
			exhibit->is_needed = true;
			return;
		}
	}

	struct map wanted = { 0 };
	want_examples(&wanted, finding);
	if (concluder)
		want_latest(&wanted, concluder, concluder->since_ns, spans_left(exhibits));
	trace_references found = { 0 };
	take_from_windows(&wanted, scene, &found);
	struct exhibit exhibit = { key, .is_needed = true };
	vec_for_each(trace, &found)
		window_add(&exhibit.requests, *trace);
	vec_push(exhibits, exhibit);
	vec_free(&found);
	map_free(&wanted);
}

void exhibits_update(exhibit_list *exhibits, const struct scene *scene)
{
	vec_for_each(each, &scene->investigations) {
		vec_for_each(held, &(*each)->held)
			keep(exhibits, scene, &held->finding, *each);
		keep(exhibits, scene, &(*each)->search.opening, NULL);
		keep(exhibits, scene, &(*each)->search.anchor, NULL);
		keep(exhibits, scene, &(*each)->search.lead, NULL);
	}
	vec_for_each(finding, &scene->past)
		keep(exhibits, scene, finding, NULL);

	size_t kept = 0;
	vec_for_each(exhibit, exhibits) {
		if (exhibit->is_needed)
			exhibits->items[kept++] =
				(struct exhibit){ exhibit->key, exhibit->requests, false };
		else
			window_free(&exhibit->requests);
	}
	exhibits->count = kept;
}

void exhibits_free(exhibit_list *exhibits)
{
	vec_for_each(exhibit, exhibits)
		window_free(&exhibit->requests);
	vec_free(exhibits);
}

/* Requests from before a search's points were on would hide what those show. */
static void want_recent(struct map *wanted, const struct scene *scene)
{
	vec_for_each(each, &scene->investigations) {
		int64_t since_ns = (*each)->view.count ? (*each)->since_ns : (*each)->over_ns;
		if (want_latest(wanted, *each, since_ns, SIZE_MAX) <
		            scene->config->thresholds.min_requests &&
		    !(*each)->held.count)
			want_latest(wanted, *each, 0, SIZE_MAX);
	}
}

void exhibits_list_requests(const exhibit_list *exhibits, const struct scene *scene,
                            const struct report *report, struct selection *out)
{
	const struct lineage *lineage = &scene->lineage;
	struct map wanted = { 0 };
	want_recent(&wanted, scene);
	vec_for_each(finding, &report->findings)
		want_examples(&wanted, finding);
	vec_for_each(exhibit, exhibits) {
		vec_for_each(trace, &exhibit->requests.traces)
			want(&wanted, (*trace)->spans[0].trace);
	}
	vec_for_each(step, &lineage->steps) {
		if (step->slow_request)
			want(&wanted, step->slow_request->spans[0].trace);
	}

	trace_references found = { 0 };
	take_from_windows(&wanted, scene, &found);
	vec_for_each(exhibit, exhibits) {
		vec_for_each(trace, &exhibit->requests.traces)
			take_if_wanted(&wanted, *trace, &found);
	}
	vec_for_each(step, &lineage->steps) {
		if (step->slow_request)
			take_if_wanted(&wanted, step->slow_request, &found);
	}
	vec_for_each(trace, &found)
		vec_push(&out->requests, **trace);
	vec_sort(&out->requests, trace_compare_starts);
	vec_free(&found);
	map_free(&wanted);
}
