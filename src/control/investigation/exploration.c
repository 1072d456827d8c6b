#include "control/investigation/exploration.h"

#include "base/units.h"
#include "control/investigation/leads.h"

#define SIGHTINGS_WANTED 24
/* Of a function, after which its callees would have been seen too. */
#define SIGHTINGS_CONVINCING 8
#define SIGHTINGS_PART_MIN 0.08
#define EARLY_SIGHTINGS_MAX (4 * SIGHTINGS_WANTED)
#define FOUND_SPANS_MAX 64 /* at a time */
#define EXPLORATIONS_MAX 12
#define SCOUTING_MIN_NS (2 * NS_PER_S)

static uint64_t key_of(struct frame frame)
{
	return hash_pair(frame.service->hash, frame.name->hash);
}

static uint32_t sightings_of(const struct search *search, uint32_t point)
{
	uint32_t count = map_get(&search->sightings_by_point, point, 0);
	return count == MAP_MISSING ? 0 : count;
}

static bool is_task(struct frame frame)
{
	return frame.name == SYMBOL(THREAD_NAME) || frame.name == SYMBOL(CHILD_PROCESS_NAME);
}

static bool is_found(const struct scene *scene, uint32_t point)
{
	return point != POINT_NONE && scene->points.all.items[point].point.is_found;
}

bool exploration_is_due(struct scene *scene, const struct search *search,
                        const struct finding *finding)
{
	struct frame frame = finding->place.operation;
	uint32_t index = points_find_operation(&scene->points, frame);
	if (!scene->can_explore || finding->place.callee.name || finding->is_spread ||
	    (index == POINT_NONE && !is_task(frame)) ||
	    search->explored.count == EXPLORATIONS_MAX ||
	    map_get(&search->explored, key_of(frame), 0) != MAP_MISSING)
		return false;
	return index == POINT_NONE || (!scene->points.all.items[index].point.is_leaf &&
	                               sightings_of(search, index) < SIGHTINGS_CONVINCING);
}

static void read_code(struct scene *scene, struct search *search, uint32_t caller)
{
	search->caller = caller;
	search->has_read_code = false;
	point_set_add(&scene->callers, caller);
}

static void count_sighting(const struct scene *scene, struct search *search, const uint32_t *points,
                           size_t count)
{
	point_set passed = { 0 }; /* a function that recurses counts once */
	for (size_t i = 0; i < count; i++) {
		if (scene->points.all.items[points[i]].point.service ==
		    search->lead.place.operation.service)
			point_set_add(&passed, points[i]);
	}
	vec_for_each(point, &passed)
		map_set(&search->sightings_by_point, *point, 0, sightings_of(search, *point) + 1);
	point_set_add_all(&search->sighted, &passed);
	search->sighting_count += passed.count > 0;
	vec_free(&passed);
}

void exploration_forget_early(struct investigation *investigation)
{
	vec_for_each(early, &investigation->early_sightings)
		vec_free(&early->points);
	vec_free(&investigation->early_sightings);
}

static void keep_early(struct investigation *investigation, const struct sighting *sighting)
{
	if (investigation->early_sightings.count == EARLY_SIGHTINGS_MAX) {
		vec_free(&investigation->early_sightings.items[0].points);
		vec_remove_first(&investigation->early_sightings, 1);
	}
	struct early_sighting early = { .latency_ns = span_duration_ns(sighting->trace->spans) };
	for (size_t i = 0; i < sighting->point_count; i++)
		point_set_add(&early.points, sighting->points[i]);
	vec_push(&investigation->early_sightings, early);
}

static void count_early(const struct scene *scene, struct investigation *investigation)
{
	struct search *search = &investigation->search;
	vec_for_each(early, &investigation->early_sightings) {
		struct trace request = { .spans = &(struct span){ .end_ns = early->latency_ns } };
		if (leads_is_slow(&search->lead, &request))
			count_sighting(scene, search, early->points.items, early->points.count);
	}
	exploration_forget_early(investigation);
}

const char *exploration_begin(struct scene *scene, struct investigation *investigation)
{
	struct search *search = &investigation->search;
	struct frame frame = search->lead.place.operation;
	uint32_t index = points_find_operation(&scene->points, frame);
	map_set(&search->explored, key_of(frame), 0, 0);
	bool reads_code = is_found(scene, index) && search->explored.count > 1;
	search->caller = POINT_NONE;
	search->explored_ns = scene->now_ns;
	search->sighting_count = 0;
	if (reads_code) {
		read_code(scene, search, index);
		return "reading what it calls";
	}
	map_clear(&search->sightings_by_point);
	search->sighted.count = 0;
	count_early(scene, investigation);
	if (search->sighting_count)
		return "starting from the stacks that the hunt has sampled";
	return "sampling the stacks of slow ones";
}

static void add_callees(const struct scene *scene, struct search *search,
                        const struct sighting *sighting)
{
	size_t spans = 0;
	for (size_t i = 0; i < sighting->point_count; i++) {
		spans += scene->points.all.items[sighting->points[i]].point.kind == POINT_SPAN;
		if (spans <= 2 * FOUND_SPANS_MAX)
			point_set_add(&search->found, sighting->points[i]);
	}
	search->has_read_code = true;
}

void exploration_add(struct scene *scene, struct investigation *investigation,
                     const struct sighting *sighting)
{
	struct search *search = &investigation->search;
	if (investigation->phase != PHASE_EXPLORING) {
		if (sighting->is_hunted)
			keep_early(investigation, sighting);
		return;
	}
	if (!sighting->trace && sighting->caller == search->caller)
		add_callees(scene, search, sighting);
	if (sighting->trace && search->caller == POINT_NONE &&
	    leads_is_slow(&search->lead, sighting->trace))
		count_sighting(scene, search, sighting->points, sighting->point_count);
}

static size_t count_spans_from(const struct scene *scene, const struct search *search,
                               uint32_t least)
{
	size_t count = 0;
	vec_for_each(point, &search->sighted)
		count += scene->points.all.items[*point].point.kind == POINT_SPAN &&
		         sightings_of(search, *point) >= least;
	return count;
}

static void take_most_sighted(const struct scene *scene, struct search *search)
{
	uint32_t least = (uint32_t)ceil(SIGHTINGS_PART_MIN * (double)search->sighting_count);
	while (least < search->sighting_count &&
	       count_spans_from(scene, search, least) > FOUND_SPANS_MAX)
		least++;
	vec_for_each(point, &search->sighted) {
		if (sightings_of(search, *point) >= least)
			point_set_add(&search->found, *point);
	}
}

bool exploration_is_over(struct scene *scene, struct investigation *investigation)
{
	struct search *search = &investigation->search;
	if (search->caller != POINT_NONE)
		return search->has_read_code;
	bool is_late = scene->now_ns - search->explored_ns >= SCOUTING_MIN_NS;
	size_t wanted = is_late ? SIGHTINGS_CONVINCING : SIGHTINGS_WANTED;
	if (search->sighting_count < wanted &&
	    !(is_late && investigation->arrived >= search->patience))
		return false;
	take_most_sighted(scene, search);

	uint32_t place = points_find_operation(&scene->points, search->lead.place.operation);
	if (search->sighting_count >= SIGHTINGS_CONVINCING || !is_found(scene, place))
		return true;
	read_code(scene, search, place);
	return false;
}

bool exploration_was_blind(struct scene *scene, const struct search *search,
                           const struct finding *finding)
{
	struct frame frame = finding->place.operation;
	uint32_t index = points_find_operation(&scene->points, frame);
	return !search->found.count && !finding->place.callee.name && index != POINT_NONE &&
	       !scene->points.all.items[index].point.is_call &&
	       map_get(&search->explored, key_of(frame), 0) != MAP_MISSING;
}

void exploration_request(const struct investigation *investigation, struct exploration *request)
{
	const struct search *search = &investigation->search;
	if (investigation->phase != PHASE_EXPLORING || search->caller != POINT_NONE)
		return;
	const struct finding *lead = &search->lead;
	double stay_ns = lead->kind == FINDING_SLOW ? lead->impact_ns : lead->tail_ns;
	int64_t after_ns = (int64_t)fmax(stay_ns / 5, 1);
	request->scout_after_ns =
		request->scout_after_ns ? MIN(request->scout_after_ns, after_ns) : after_ns;
}
