#include "fleet/hub/queries.h"

#include "base/units.h"
#include "node/queries/live_queries.h"

#define UNREAD_NS (600 * NS_PER_S)

void queries_take(struct hub *hub, struct member *member, const struct dispatch *dispatch)
{
	uint64_t missed =
		dispatch->missed_advice - MIN(dispatch->missed_advice, member->missed_advice);
	member->missed_advice = dispatch->missed_advice;
	vec_for_each(query, &hub->queries)
		table_add_loss(query->table, missed,
		               "a point was passed where no advice could run");
	if (!hub->queries.count || !dispatch->tallies.count)
		return;

	struct tally *tally = NEW(struct tally, 1);
	vec_for_each(blob, &dispatch->tallies) {
		size_t size = MIN(blob->bytes.length, sizeof(*tally));
		if (!size)
			continue;
		memcpy(tally, blob->bytes.data, size);
		vec_for_each(query, &hub->queries)
			query_merge_tally(query->plan, query->label, tally, query->table);
		memset(tally, 0, size);
	}
	free(tally);
}

static void note_change(struct hub *hub)
{
	vec_for_each(query, &hub->queries)
		table_add_loss(
			query->table, 1,
			"advice paused for a moment while another query was added or removed");
}

static void remove_at(struct hub *hub, struct fleet_query *query)
{
	table_free(query->table);
	plan_free(query->plan);
	*query = hub->queries.items[--hub->queries.count];
	note_change(hub);
}

void queries_expire(struct hub *hub, int64_t now_ns)
{
	for (size_t i = hub->queries.count; i--;) {
		if (now_ns - hub->queries.items[i].read_ns > UNREAD_NS)
			remove_at(hub, &hub->queries.items[i]);
	}
}

void queries_free(struct hub *hub)
{
	while (hub->queries.count)
		remove_at(hub, hub->queries.items);
	vec_free(&hub->queries);
}

static uint8_t free_slot(const struct hub *hub)
{
	uint32_t taken = 0;
	vec_for_each(query, &hub->queries)
		taken |= 1U << query->label.slot;
	return __builtin_ctz(~taken);
}

/* As the nodes will, so that whoever asks hears of it. */
static int check_together(const struct hub *hub, const struct plan *plan, struct query_label label,
                          struct error *err)
{
	if (label.slot >= TALLY_QUERIES_MAX)
		return error_set(err, -E2BIG, "at most %d queries can run at once",
		                 TALLY_QUERIES_MAX);
	struct advice_set *set = NEW(struct advice_set, 1);
	vec_for_each(query, &hub->queries)
		query_compile(query->plan, ADVICE_OPTIMISED, query->label, set, err);
	int rc = query_compile(plan, ADVICE_OPTIMISED, label, set, err);
	free(set);
	return rc;
}

int hub_add_query(struct hub *hub, struct plan *plan, uint32_t *out_id, struct error *err)
{
	pthread_mutex_lock(&hub->lock);
	struct query_label label = { live_queries_random_id(), free_slot(hub) };
	int rc = check_together(hub, plan, label, err);
	if (rc) {
		plan_free(plan);
	} else {
		note_change(hub);
		vec_push(&hub->queries,
		         (struct fleet_query){ label, plan, table_new(plan), fleet_wall_ns() });
		*out_id = label.query;
	}
	pthread_mutex_unlock(&hub->lock);
	return rc;
}

static struct fleet_query *find(const struct hub *hub, uint32_t id)
{
	vec_for_each(query, &hub->queries) {
		if (query->label.query == id)
			return query;
	}
	return NULL;
}

bool hub_read_query(struct hub *hub, uint32_t id, struct query_result *out)
{
	pthread_mutex_lock(&hub->lock);
	struct fleet_query *query = find(hub, id);
	if (query) {
		query->read_ns = fleet_wall_ns();
		*out = table_result(query->table);
		warnings_add_all(&out->warnings, &query->plan->warnings);
	}
	pthread_mutex_unlock(&hub->lock);
	return query != NULL;
}

bool hub_remove_query(struct hub *hub, uint32_t id)
{
	pthread_mutex_lock(&hub->lock);
	struct fleet_query *query = find(hub, id);
	if (query)
		remove_at(hub, query);
	pthread_mutex_unlock(&hub->lock);
	return query != NULL;
}
