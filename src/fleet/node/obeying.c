#include "fleet/node/obeying.h"

#include "query/query.h"

static struct map index_points(const struct observation *observation)
{
	struct map by_name = { 0 };
	for (uint32_t i = 0; i < observation->point_count; i++) {
		const struct point *point = &observation->points[i];
		map_set(&by_name, point->service->hash + point->kind, point->name->hash, i);
	}
	return by_name;
}

/* Another host of the same service, an earlier server or the engineer may have found it. The search
 * is repeated when the processes have changed. */
static void seek_function(struct obedience *obedience, struct named_point point)
{
	traced_list processes = { 0 };
	live_plane_list_processes(obedience->live, &processes);
	uint64_t name = hash_pair(point.service->hash, point.name->hash);
	if (point.kind == POINT_SPAN &&
	    map_get(&obedience->sought, name, processes.count) == MAP_MISSING) {
		map_set(&obedience->sought, name, processes.count, 0);
		live_plane_find_function(obedience->live, point.service, point.name);
	}
	vec_free(&processes);
}

static void switch_points(struct obedience *obedience, const struct map *by_name,
                          size_t point_count, const struct orders *orders)
{
	uint8_t *wanted = NEW(uint8_t, point_count);
	vec_for_each(point, &orders->enabled) {
		if (!named_point_is_whole(*point))
			continue;
		uint32_t index =
			map_get(by_name, point->service->hash + point->kind, point->name->hash);
		if (index == MAP_MISSING)
			seek_function(obedience, *point);
		else
			wanted[index] = wire_gate(true, MIN(point->sample_shift, SAMPLE_SHIFT_MAX));
	}

	VEC(struct point_switch) switches = { 0 };
	while (obedience->gates.count < point_count)
		vec_push(&obedience->gates, 0);
	for (uint32_t i = 0; i < point_count; i++) {
		if (wanted[i] != obedience->gates.items[i])
			vec_push(&switches, (struct point_switch){ i, wanted[i],
			                                           wanted[i] ? wanted[i] - 1 : 0 });
		obedience->gates.items[i] = wanted[i];
	}
	struct plane *plane = live_plane_as_plane(obedience->live);
	plane->apply(plane, switches.items, switches.count);
	vec_free(&switches);
	free(wanted);
}

static void explore(struct obedience *obedience, const struct map *by_name,
                    const struct orders *orders)
{
	VEC(uint32_t) callers = { 0 };
	vec_for_each(caller, &orders->callers) {
		if (caller->number <= obedience->last_caller || !caller->service || !caller->name)
			continue;
		obedience->last_caller = caller->number;
		uint32_t index =
			map_get(by_name, caller->service->hash + POINT_SPAN, caller->name->hash);
		if (index != MAP_MISSING)
			vec_push(&callers, index);
	}
	struct plane *plane = live_plane_as_plane(obedience->live);
	plane->explore(plane, (struct exploration){ MAX(orders->scout_after_ns, 0), callers.items,
	                                            callers.count });
	vec_free(&callers);
}

static void add_query(struct obedience *obedience, const struct wanted_query *wanted)
{
	struct buffer text = { 0 };
	buffer_append(&text, wanted->text);
	struct plan *plan = NULL;
	struct query_error err;
	struct query_label label = { wanted->id ?: 1, MIN(wanted->slot, UINT8_MAX) };
	if (query_plan(buffer_slice(&text).data, NULL, &plan, &err) ||
	    live_queries_add_labelled(obedience->queries, plan, label, &err.cause))
		warnings_add(obedience->warnings, "a query cannot run here: %s", err.cause.message);
	buffer_free(&text);
}

static void install_queries(struct obedience *obedience, const struct orders *orders)
{
	uint64_t hash = 0;
	vec_for_each(query, &orders->queries)
		hash = hash_pair(hash, query->id);
	if (hash == obedience->queries_hash)
		return;
	obedience->queries_hash = hash;
	live_queries_clear(obedience->queries);
	for (size_t i = 0; i < MIN(orders->queries.count, TALLY_QUERIES_MAX); i++)
		add_query(obedience, &orders->queries.items[i]);
	live_plane_reinstall_queries(obedience->live);
}

void obeying_apply(struct obedience *obedience, const struct observation *observation,
                   const struct orders *orders)
{
	struct map by_name = index_points(observation);
	switch_points(obedience, &by_name, observation->point_count, orders);
	explore(obedience, &by_name, orders);
	install_queries(obedience, orders);
	map_free(&by_name);
}

void obeying_note_installed(struct obedience *obedience)
{
	vec_for_each(query, &obedience->queries->all)
		obedience->queries_hash = hash_pair(obedience->queries_hash, query->label.query);
}

void obedience_free(struct obedience *obedience)
{
	vec_free(&obedience->gates);
	map_free(&obedience->sought);
}
