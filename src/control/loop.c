#include "analysis/edges/grouping.h"
#include "control/investigation/decision.h"
#include "control/investigation/ending.h"
#include "control/investigation/exploration.h"
#include "control/state.h"

#define WINDOW_SPANS_MAX 1000000 /* over all types */

struct loop *loop_new(struct loop_options options)
{
	struct loop *loop = NEW(struct loop, 1);
	loop->scene.config = options.config;
	loop->scene.strategy = options.strategy;
	loop->scene.kernel_claim =
		(struct claim){ .points = &loop->scene.kernel_wanted, .granted = true };
	loop->budget = options.budget;
	loop->keeps_evidence = options.keeps_evidence;
	if (options.past && options.past->steps.count) {
		loop->scene.lineage = lineage_copy(options.past);
		loop->scene.cycles = vec_last(&options.past->steps)->cycle;
	}
	return loop;
}

void loop_free(struct loop *loop)
{
	if (!loop)
		return;
	struct scene *scene = &loop->scene;
	vec_for_each(investigation, &scene->investigations)
		investigation_free(*investigation);
	vec_free(&scene->investigations);
	vec_free(&scene->past);
	vec_free(&scene->callers);
	vec_free(&scene->kernel_wanted);
	points_free(&scene->points);
	totals_free(&scene->totals);
	lineage_free(&scene->lineage);
	warnings_free(&scene->warnings);
	map_free(&loop->by_type);
	map_free(&loop->by_callee);
	vec_free(&loop->switches);
	exhibits_free(&loop->exhibits);
	free(loop);
}

/* NULL once there are too many types. */
static struct investigation *investigation_for(struct loop *loop, const struct symbol *type,
                                               bool is_inner)
{
	struct scene *scene = &loop->scene;
	uint32_t index = map_get(&loop->by_type, type->hash, is_inner);
	if (index != MAP_MISSING)
		return scene->investigations.items[index];
	if (scene->investigations.count == GROUPS_MAX)
		return NULL;
	map_set(&loop->by_type, type->hash, is_inner, scene->investigations.count);
	vec_push(&scene->investigations, investigation_new(type));
	(*vec_last(&scene->investigations))->is_inner = is_inner;
	return *vec_last(&scene->investigations);
}

/* Those of one trace, of which `request` is all or a part; or with NULL, those of none. */
static void pass_sightings(struct scene *scene, struct investigation *investigation,
                           const struct observation *observation, const struct trace *trace,
                           const struct trace *request)
{
	for (size_t i = 0; i < observation->sighting_count; i++) {
		struct sighting sighting = observation->sightings[i];
		if (sighting.trace != trace)
			continue;
		sighting.trace = request;
		exploration_add(scene, investigation, &sighting);
	}
}

/* A slow link may be the queue in front of a busy server, and then drowns out the few requests that
 * keep it busy. So the callee's requests get an investigation of their own. */
static void look_behind_links(struct loop *loop)
{
	struct scene *scene = &loop->scene;
	for (size_t i = 0; scene->can_explore && i < scene->investigations.count; i++) {
		vec_for_each(held, &scene->investigations.items[i]->held) {
			struct frame callee = held->finding.place.callee;
			if (callee.name)
				map_set(&loop->by_callee, callee.service->hash, callee.name->hash,
				        0);
		}
	}
}

static void take_in_parts(struct loop *loop, const struct observation *observation,
                          const struct trace *trace, struct arena *arena)
{
	struct scene *scene = &loop->scene;
	for (uint32_t i = 1; loop->by_callee.count && i <= trace->spans[0].descendants; i++) {
		const struct span *span = &trace->spans[i];
		const struct symbol *name = naming_operation(&scene->points.naming, span);
		if (!(span->flags & SPAN_REMOTE) ||
		    map_get(&loop->by_callee, span->resource->service->hash, name->hash) ==
		            MAP_MISSING)
			continue;
		struct trace part = trace_subtree(trace, i, arena);
		if (!trace_is_timed(&part)) /* its caller gave up on it */
			continue;
		struct investigation *investigation = investigation_for(
			loop, naming_request_type(&scene->points.naming, &part), true);
		if (!investigation)
			return;
		investigation_add(scene, investigation, &part);
		pass_sightings(scene, investigation, observation, trace, &part);
	}
}

/* A request's type and group come from the points that are always on, so no switch changes them. */
static void take_in(struct loop *loop, const struct observation *observation)
{
	struct scene *scene = &loop->scene;
	struct edge_table table = { .config = scene->config };
	const point_set no_points = { 0 };
	for (size_t i = 0; i < observation->trace_count; i++) {
		const struct trace *trace = &observation->traces[i];
		bool is_first_time = !scene->period_ns ||
		                     trace->spans[0].start_ns - scene->start_ns < scene->period_ns;
		struct trace *skeleton = ARENA_NEW(&table.arena, struct trace, 1);
		*skeleton = points_project(&scene->points, &no_points, trace, &table.arena);
		const struct request *request = edge_table_add(&table, skeleton, NULL);
		if (!request) {
			loop->untimed += is_first_time;
			continue;
		}
		if (is_first_time)
			totals_add(&scene->totals, group_name_of(&table, request), request);
		struct investigation *investigation = investigation_for(loop, request->type, false);
		if (!investigation) {
			loop->unwatched += is_first_time;
			continue;
		}
		investigation_add(scene, investigation, trace);
		pass_sightings(scene, investigation, observation, trace, trace);
		take_in_parts(loop, observation, trace, &table.arena);
	}
	edge_table_free(&table);
}

static void observe(struct loop *loop, const struct observation *observation)
{
	struct scene *scene = &loop->scene;
	points_extend(&scene->points, observation->points, observation->point_count, scene->config);
	meter_read(&loop->meter, &scene->points, observation);
	scene->start_ns = loop->meter.start_ns;
	scene->now_ns = observation->now_ns;
	scene->settled_ns = observation->settled_ns;
	scene->period_ns = observation->period_ns;
	scene->at_end = observation->last;
	scene->can_explore = observation->last ? scene->can_explore : observation->can_explore;
	scene->callers.count = 0;
	vec_for_each(each, &scene->investigations) {
		pass_sightings(scene, *each, observation, NULL, NULL);
		if ((*each)->switching)
			(*each)->since_ns = observation->switched_ns;
		(*each)->switching &= observation->switched_ns > observation->now_ns;
	}

	take_in(loop, observation);
	/* A window never holds the same request of a recording twice. */
	int64_t horizon_ns = scene->period_ns ? scene->settled_ns - scene->period_ns : 0;
	vec_for_each(each, &scene->investigations) {
		if (!(*each)->retired)
			window_trim(&(*each)->window,
			            WINDOW_SPANS_MAX / scene->investigations.count, horizon_ns);
	}
}

static int compare_stakes(const void *left, const void *right)
{
	const struct investigation *a = *(struct investigation *const *)left;
	const struct investigation *b = *(struct investigation *const *)right;
	int order = COMPARE(investigation_stake_ns(b), investigation_stake_ns(a));
	return order ? order : strcmp(a->type->text, b->type->text);
}

static void list_wanted_kernel_points(struct scene *scene)
{
	scene->kernel_wanted.count = 0;
	vec_for_each(point, &scene->points.kernel) {
		bool is_wanted = point_set_has(&scene->points.pinned_kernel, *point);
		vec_for_each(each, &scene->investigations)
			is_wanted |= point_set_has(&(*each)->view, *point);
		if (is_wanted)
			point_set_add(&scene->kernel_wanted, *point);
	}
}

static void share_budget(struct loop *loop, size_t first_new_step)
{
	struct scene *scene = &loop->scene;
	size_t count = scene->investigations.count;
	struct investigation **ranked = memory_duplicate(scene->investigations.items, count,
	                                                 sizeof(struct investigation *));
	array_sort(ranked, count, sizeof(struct investigation *), compare_stakes);
	struct claim **claims = NEW(struct claim *, count + 1);
	struct claim *before = NEW(struct claim, count);
	struct claim kernel_before = scene->kernel_claim;
	list_wanted_kernel_points(scene);
	claims[count] = &scene->kernel_claim; /* it can use whatever the others leave */
	for (size_t i = 0; i < count; i++) {
		claims[i] = &ranked[i]->claim;
		before[i] = ranked[i]->claim;
	}

	budget_allot(loop->budget, &loop->meter, &scene->points, claims, count + 1,
	             &loop->switches);
	decision_follow_kernel_budget(scene, kernel_before);
	loop->was_deferred |= !scene->kernel_claim.granted;
	for (size_t i = 0; i < count; i++) {
		decision_follow_budget(scene, ranked[i], before[i],
		                       ranked[i]->step > first_new_step);
		loop->was_deferred |= !ranked[i]->claim.granted;
	}
	free(before);
	free(claims);
	free(ranked);
}

point_set loop_enabled_points(const struct loop *loop)
{
	const struct scene *scene = &loop->scene;
	point_set enabled = { 0 };
	for (uint32_t i = 0; i < scene->points.all.count; i++) {
		if (scene->points.all.items[i].fixed)
			vec_push(&enabled, i);
	}
	point_set_add_all(&enabled, &scene->kernel_wanted);
	vec_for_each(each, &scene->investigations) {
		if ((*each)->claim.granted)
			point_set_add_all(&enabled, &(*each)->view);
	}
	return enabled;
}

void loop_reconsider(struct loop *loop)
{
	loop->has_new_config = true;
}

static void follow_config(struct scene *scene)
{
	scene->reconsidered_ns = scene->now_ns;
	scene->past.count = 0;
	points_reconsider(&scene->points, scene->config);
	vec_for_each(each, &scene->investigations)
		ending_forget_all(scene, *each);
}

struct decisions loop_step(struct loop *loop, const struct observation *observation)
{
	struct scene *scene = &loop->scene;
	const struct lineage *lineage = &scene->lineage;
	size_t first_new_step = lineage->forgotten + lineage->steps.count;
	loop->switches.count = 0;
	observe(loop, observation);
	if (loop->has_new_config)
		follow_config(scene);
	loop->has_new_config = false;
	if (!observation->last || observation->period_ns) {
		vec_for_each(each, &scene->investigations)
			investigation_advance(scene, *each);
		share_budget(loop, first_new_step);
		look_behind_links(loop);
	}
	if (loop->keeps_evidence)
		exhibits_update(&loop->exhibits, scene);

	point_set enabled = loop_enabled_points(loop);
	loop->peak_enabled = MAX(loop->peak_enabled, points_count(&scene->points, &enabled));
	vec_free(&enabled);
	struct exploration exploration = { 0, scene->callers.items, scene->callers.count };
	vec_for_each(each, &scene->investigations)
		exploration_request(*each, &exploration);

	first_new_step = MAX(first_new_step, lineage->forgotten);
	return (struct decisions){
		.switches = loop->switches.items,
		.switch_count = loop->switches.count,
		.exploration = exploration,
		.steps = lineage_find(lineage, first_new_step),
		.step_count = lineage->forgotten + lineage->steps.count - first_new_step,
		.start_ns = scene->start_ns,
	};
}

bool loop_is_searching(const struct loop *loop)
{
	vec_for_each(each, &loop->scene.investigations) {
		if ((*each)->phase != PHASE_WATCHING && (*each)->claim.granted)
			return true;
	}
	return false;
}
