#include "node/queries/live_queries.h"

#include <sys/random.h>
#include <unistd.h>

#include "audit/log.h"
#include "base/clock.h"
#include "base/text.h"
#include "base/units.h"
#include "node/queries/tallies.h"

/* Another node's tuples may arrive in baggage, and must not pass for ours. */
uint32_t live_queries_random_id(void)
{
	uint32_t id = 0;
	while (!id && getrandom(&id, sizeof(id), 0) == sizeof(id))
		continue;
	return id ?: (uint32_t)monotonic_ns() | 1;
}

static size_t count_attributes(const struct live_queries *queries)
{
	struct map names = { 0 };
	vec_for_each(query, &queries->all) {
		const struct plan_stage *stages = query->plan->stages;
		for (const struct plan_stage *stage = stages; stage <= plan_sink(query->plan);
		     stage++) {
			for (uint32_t i = 0; i < stage->field_count; i++) {
				if (stage->fields[i].kind == FIELD_ATTRIBUTE)
					map_set(&names, stage->fields[i].name->hash, 0, 0);
			}
		}
	}
	size_t count = names.count;
	map_free(&names);
	return count;
}

int live_queries_add(struct live_queries *queries, struct plan *plan, struct error *err)
{
	struct query_label label = { live_queries_random_id(), queries->all.count };
	return live_queries_add_labelled(queries, plan, label, err);
}

int live_queries_add_labelled(struct live_queries *queries, struct plan *plan,
                              struct query_label label, struct error *err)
{
	vec_push(&queries->all,
	         (struct live_query){ plan, label, table_new(plan), table_new(plan) });
	if (label.slot >= TALLY_QUERIES_MAX)
		return error_set(err, -E2BIG, "at most %d queries can run at once",
		                 TALLY_QUERIES_MAX);
	if (count_attributes(queries) > WIRE_ATTRIBUTES_MAX)
		return error_set(err, -E2BIG,
		                 "live queries can observe at most %d attributes in all",
		                 WIRE_ATTRIBUTES_MAX);
	queries->set = queries->set ?: NEW(struct advice_set, 1);
	return query_compile(plan, ADVICE_OPTIMISED, label, queries->set, err);
}

void live_queries_free(struct live_queries *queries)
{
	vec_for_each(query, &queries->all) {
		table_free(query->recent);
		table_free(query->earlier);
		plan_free(query->plan);
	}
	vec_free(&queries->all);
	free(queries->set);
}

void live_queries_clear(struct live_queries *queries)
{
	live_queries_remove(queries);
	live_queries_free(queries);
	queries->set = NULL;
}

static struct wire_region *region_of(const struct live_queries *queries)
{
	return collector_region(queries->collector)->shared;
}

static void publish_time(const struct live_queries *queries)
{
	struct wire_queries *shared = &region_of(queries)->queries;
	uint32_t next = (wire_load(&shared->timeline) + 1) & 1;
	shared->timelines[next] = collector_timeline(queries->collector);
	wire_store(&shared->timeline, next);
}

static void mark_point(struct wire_region *region, struct wire_service *service, size_t point)
{
	struct wire_place place = service->places[point];
	if (place.flags && wire_place_is_advised(region, place))
		__atomic_fetch_or(&service->gates[point], WIRE_GATE_ADVISED, __ATOMIC_SEQ_CST);
	else if (wire_load(&service->gates[point]) & WIRE_GATE_ADVISED)
		__atomic_fetch_and(&service->gates[point], (uint8_t)~WIRE_GATE_ADVISED,
		                   __ATOMIC_SEQ_CST);
}

/* Those that are listed by now; processes mark the rest themselves. */
static void mark_points(struct wire_region *region)
{
	__atomic_thread_fence(__ATOMIC_SEQ_CST);
	size_t end = WIRE_POINT_FIRST + (size_t)wire_load(&region->points_used);
	for (size_t service = 0; service < WIRE_SERVICES; service++) {
		if (!wire_load(&region->service_names[service]))
			continue;
		for (size_t point = WIRE_POINT_FIRST; point < MIN(end, WIRE_POINTS); point++)
			mark_point(region, &region->services[service], point);
	}
}

static void log_query(const struct live_query *query, bool is_installed)
{
	struct audit_entry entry;
	if (!audit_begin(&entry, is_installed ? "advice_install" : "advice_remove", NULL))
		return;
	json_write_int(&entry.json, "query_id", query->label.query);
	if (is_installed) {
		struct buffer listing = { 0 };
		query_explain(query->plan, ADVICE_OPTIMISED, &listing);
		json_write_string(&entry.json, "query", query->plan->text);
		json_write_slice(&entry.json, "advice", buffer_slice(&listing));
		buffer_free(&listing);
	}
	audit_end(&entry);
}

void live_queries_install(struct live_queries *queries, struct collector *collector)
{
	vec_for_each(query, &queries->all)
		log_query(query, true);
	if (!queries->all.count || audit_has_failed())
		return;
	queries->collector = collector;
	struct wire_queries *shared = &region_of(queries)->queries;
	gethostname(shared->host, sizeof(shared->host) - 1);
	publish_time(queries);
	queries->missed = wire_load(&shared->missed);
	shared->set.count = queries->set->count;
	memcpy(shared->set.items, queries->set->items, queries->set->count * sizeof(struct advice));
	/* The agents' shortcut for requests that are not recorded knows nothing of baggage. */
	wire_store(&region_of(queries)->flows.has_letters, true);
	wire_store(&shared->revision, live_queries_random_id());
	mark_points(region_of(queries));
}

static void add_tally(void *context, const struct tally *tally)
{
	struct live_queries *queries = context;
	if (queries->forward) {
		queries->forward(queries->forward_context, tally);
		return;
	}
	vec_for_each(query, &queries->all)
		query_merge_tally(query->plan, query->label, tally, query->recent);
}

/* Nobody knows which query those were for. */
static void add_misses(struct live_queries *queries)
{
	const struct wire_queries *shared = &region_of(queries)->queries;
	uint64_t missed = wire_load(&shared->missed);
	vec_for_each(query, &queries->all)
		table_add_loss(query->recent, missed - MIN(missed, queries->missed),
		               "a point was passed where no advice could run: in a signal handler, "
		               "with too many spans open, or while Pythia was suspended");
	queries->missed = missed;
	queries->malformed = wire_load(&shared->malformed);
}

void live_queries_gather(struct live_queries *queries)
{
	if (!queries->collector)
		return;
	publish_time(queries);
	tallies_gather(region_of(queries), add_tally, queries);
	add_misses(queries);
}

void live_queries_remove(struct live_queries *queries)
{
	if (!queries->collector)
		return;
	struct wire_region *region = region_of(queries);
	__atomic_store_n(&region->queries.revision, 0, __ATOMIC_SEQ_CST);
	mark_points(region);
	tallies_gather_all(region, add_tally, queries);
	add_misses(queries);
	queries->collector = NULL;
	vec_for_each(query, &queries->all)
		log_query(query, false);
}

static bool stage_spells(const struct plan_stage *stage, const struct symbol *point)
{
	for (uint32_t i = 0; i < stage->point_count; i++) {
		if (stage->points[i].name == point)
			return true;
	}
	return false;
}

bool live_queries_spell(const struct live_queries *queries, const struct symbol *point)
{
	vec_for_each(query, &queries->all) {
		for (uint32_t i = 0; i < query->plan->stage_count; i++) {
			if (stage_spells(&query->plan->stages[i], point))
				return true;
		}
	}
	return false;
}

void live_queries_warn(const struct live_queries *queries, struct warnings *warnings)
{
	if (queries->malformed)
		warnings_add(
			warnings,
			"%s baggage header%s had a malformed `pythia` member, which was dropped",
			count_text(queries->malformed).text, plural(queries->malformed));
}

static void retire_recent(struct live_query *query)
{
	table_merge(query->earlier, query->recent);
	table_clear(query->recent);
}

struct query_result live_query_take_recent(struct live_query *query)
{
	struct query_result result = table_result(query->recent);
	retire_recent(query);
	return result;
}

struct query_result live_query_total(struct live_query *query)
{
	retire_recent(query);
	return table_result(query->earlier);
}
