#include "control/investigation/look.h"

#include "analysis/variance/diagnose.h"

/* The requests of a window that count. Recent starts are left out until all of them have ended, or
 * the sample would lack its slow ones. */
struct stretch {
	int64_t since_ns, until_ns;
	uint8_t sample_shift;
	size_t latest;
};

static void collect(struct scene *scene, const struct window *window, struct stretch stretch,
                    const point_set *view, trace_list *out, struct arena *arena)
{
	size_t first = out->count;
	for (size_t i = window->traces.count; i-- > 0 && out->count - first < stretch.latest;) {
		const struct trace *trace = window->traces.items[i];
		int64_t start_ns = trace->spans[0].start_ns;
		if (start_ns < stretch.since_ns || start_ns >= stretch.until_ns ||
		    trace->sample_depth < stretch.sample_shift)
			continue;
		vec_push(out, points_project(&scene->points, view, trace, arena));
		vec_last(out)->weight = ldexp(trace->weight, stretch.sample_shift);
	}
	if (out->count > first)
		array_sort(out->items + first, out->count - first, sizeof(*out->items),
		           trace_compare_starts);
}

static struct stretch stretch_of(const struct scene *scene,
                                 const struct investigation *investigation,
                                 struct look_options options)
{
	bool is_recorded = investigation->claim.granted && !investigation->switching;
	return (struct stretch){
		.since_ns = MAX(investigation->since_ns, options.since_ns),
		.until_ns = is_recorded ? scene->settled_ns : 0,
		.sample_shift = investigation->claim.sample_shift,
		.latest = options.latest ? options.latest : SIZE_MAX,
	};
}

void look_collect(struct scene *scene, const struct investigation *investigation,
                  struct look_options options, trace_list *out, struct arena *arena)
{
	collect(scene, &investigation->window, stretch_of(scene, investigation, options),
	        options.view ? options.view : &investigation->view, out, arena);
}

static void add_bystanders(struct scene *scene, const struct investigation *investigation,
                           struct stretch stretch, struct look *look, struct edge_table *table)
{
	stretch.since_ns = look->requests.items[0].spans[0].start_ns;
	vec_for_each(other, &scene->investigations) {
		if (*other == investigation || (*other)->is_inner != investigation->is_inner)
			continue;
		trace_list others = { 0 };
		collect(scene, &(*other)->window, stretch, &investigation->view, &others,
		        &look->arena);
		vec_for_each(trace, &others) {
			const struct trace *kept =
				arena_duplicate(&look->arena, trace, 1, sizeof(*trace));
			edge_table_add(table, kept, (*other)->type)->bystander = true;
		}
		vec_free(&others);
	}
}

static struct latency_summary summarize(const struct edge_table *table)
{
	struct cohort cohort = cohort_of_all(table);
	struct latency_summary summary = cohort_summarize(&cohort);
	cohort_free(&cohort);
	return summary;
}

/* A type is also slow if it is far slower than it used to be. */
static struct population population_for(struct scene *scene,
                                        const struct investigation *investigation,
                                        const struct look *look)
{
	struct population population = totals_population(&scene->totals);
	double all_weight = 0;
	vec_for_each(each, &scene->investigations)
		all_weight += (*each)->is_inner ? 0 : (*each)->weight;
	population.weight = look->latency.weight * all_weight / investigation->weight;
	if (investigation->calm.count && look->latency.p50_ns > 2 * investigation->calm.p99_ns) {
		population.median_ns = fmin(population.median_ns, investigation->calm.p50_ns);
		population.tail_ns = fmin(population.tail_ns, investigation->calm.p99_ns);
	}
	return population;
}

struct look look_at(struct scene *scene, const struct investigation *investigation,
                    struct look_options options)
{
	struct stretch stretch = stretch_of(scene, investigation, options);
	struct look look = { 0 };
	look_collect(scene, investigation, options, &look.requests, &look.arena);
	look.count = look.requests.count;
	look.exhausted =
		investigation->window.forgotten_ns >= MAX(stretch.since_ns, 1) ||
		(scene->period_ns && scene->settled_ns - stretch.since_ns >= scene->period_ns);
	if (!look.count || look.count < diagnose_fewest_requests(scene->config->thresholds))
		return look;

	struct edge_table table = { .config = scene->config };
	vec_for_each(trace, &look.requests)
		edge_table_add(&table, trace, investigation->type);
	look.latency = summarize(&table);
	if (options.with_others)
		add_bystanders(scene, investigation, stretch, &look, &table);

	struct population population = population_for(scene, investigation, &look);
	diagnose(&table, (struct diagnosis_options){ &population, .is_interim = true },
	         &look.report);
	edge_table_free(&table);
	return look;
}

void look_free(struct look *look)
{
	report_free(&look->report);
	vec_free(&look->requests);
	arena_free(&look->arena);
}

double look_level_ns(const struct look *look, enum finding_kind kind)
{
	return look->latency.mean_ns * (kind == FINDING_SLOW ? 1 : look->latency.cov);
}

const struct trace *look_example(const struct look *look, const struct finding *finding)
{
	vec_for_each(trace, &look->requests) {
		if (strcmp(trace_text(trace).text, finding->examples[0].trace.text) == 0)
			return trace;
	}
	return NULL;
}
