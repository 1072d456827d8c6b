#include "base/clock.h"
#include "base/units.h"
#include "fleet/board/queries.h"
#include "fleet/board/switches.h"
#include "fleet/hub/findings.h"
#include "fleet/hub/members.h"
#include "fleet/hub/saved.h"
#include "fleet/hub/targets.h"

#define PUBLISHING_INTERVAL_NS (2 * NS_PER_S)

static void start_loop(struct hub *hub, const struct lineage *past)
{
	struct loop_options options = hub->loop_options;
	options.past = past;
	loop_free(hub->loop);
	hub->loop = loop_new(options);
	pthread_mutex_lock(&hub->board.lock);
	switches_inherit(&hub->board, unix_ns());
	pthread_mutex_unlock(&hub->board.lock);
	findings_publish(hub);
}

int hub_open(struct store *store, struct loop_options loop, struct hub **out, struct error *err)
{
	struct hub *hub = NEW(struct hub, 1);
	board_init(&hub->board);
	hub->store = store;
	hub->loop_options = loop;
	hub->generation = fleet_random();
	hub->board.revision = unix_ns(); /* above any that a node has from an earlier server */
	struct lineage past = { 0 };
	int rc = saved_load(hub, &past, err);
	if (rc) {
		hub_close(hub);
	} else {
		start_loop(hub, &past);
		*out = hub;
	}
	lineage_free(&past);
	return rc;
}

void hub_set_config(struct hub *hub, const struct config *config)
{
	findings_publish(hub);
	hub->loop_options.config = config;
	start_loop(hub, &hub->report.instrumentation->lineage);
}

void hub_close(struct hub *hub)
{
	if (!hub)
		return;
	if (hub->loop)
		saved_update(hub, &(struct error){ 0 });
	loop_free(hub->loop);
	joiner_free(&hub->joiner);
	report_free(&hub->report);
	vec_for_each(member, &hub->members)
		member_free(member);
	vec_for_each(delivery, &hub->deliveries)
		delivery_free(*delivery);
	vec_free(&hub->members);
	vec_free(&hub->deliveries);
	vec_free(&hub->observed_points);
	vec_free(&hub->targets);
	vec_free(&hub->tips);
	board_free(&hub->board);
	free(hub);
}

struct board *hub_board(struct hub *hub)
{
	return &hub->board;
}

/* The loop must learn when its last switches took effect, so it waits until all nodes have said. */
static bool survey_members(const struct hub *hub, struct observation *out)
{
	out->settled_ns = hub->now_ns;
	bool has_all = true;
	vec_for_each(member, &hub->members) {
		if (!member_is_awaited(member, hub->now_ns))
			continue;
		has_all &= member->revision >= hub->loop_revision;
		out->settled_ns = MIN(out->settled_ns, member->settled_ns);
		out->switched_ns = MAX(out->switched_ns, member->switched_ns);
		out->can_explore |= member->can_explore;
	}
	return has_all;
}

/* False if there is nothing new for the loop. */
static bool observe(struct hub *hub, struct observation *out)
{
	pthread_mutex_lock(&hub->board.lock);
	members_forget_silent(hub, hub->now_ns);
	queries_expire(&hub->board, hub->now_ns);
	*out = (struct observation){ .now_ns = hub->now_ns, .usage = hub->usage };
	bool is_due = survey_members(hub, out) && hub->board.points.count &&
	              out->settled_ns != hub->nodes_settled_ns;
	if (is_due) {
		vec_for_each(delivery, &hub->deliveries)
			joiner_add(&hub->joiner, *delivery);
		hub->deliveries.count = 0;
		hub->held_spans = joiner_count_spans(&hub->joiner);
		switches_copy_points(&hub->board, &hub->observed_points);
	}
	pthread_mutex_unlock(&hub->board.lock);
	if (!is_due)
		return false;

	hub->nodes_settled_ns = out->settled_ns;
	int64_t released_ns = joiner_release(&hub->joiner, out->settled_ns);
	out->settled_ns = hub->settled_ns = MAX(hub->settled_ns, released_ns);
	out->points = hub->observed_points.items;
	out->point_count = hub->observed_points.count;
	out->traces = hub->joiner.whole.traces.items;
	out->trace_count = hub->joiner.whole.traces.count;
	out->sightings = hub->joiner.sightings.items;
	out->sighting_count = hub->joiner.sightings.count;
	return true;
}

static int store_traces(struct hub *hub, const struct observation *observation, struct error *err)
{
	VEC(struct span) spans = { 0 };
	for (size_t i = 0; i < observation->trace_count; i++) {
		for (uint32_t j = 0; j < observation->traces[i].span_count; j++)
			vec_push(&spans, observation->traces[i].spans[j]);
	}
	int rc = store_add_spans(hub->store, spans.items, spans.count, err);
	vec_free(&spans);
	return rc ? error_wrap(err, rc, "traces of nodes are lost") : 0;
}

static void steer(struct hub *hub, const struct observation *observation)
{
	struct decisions decisions = loop_step(hub->loop, observation);
	pthread_mutex_lock(&hub->board.lock);
	switches_follow(&hub->board, &decisions, hub->now_ns);
	hub->loop_revision = decisions.switch_count ? hub->board.revision : hub->loop_revision;
	hub->board.changes += decisions.step_count;
	pthread_mutex_unlock(&hub->board.lock);
	targets_follow_calls(hub);
	if (decisions.step_count || hub->now_ns - hub->published_ns >= PUBLISHING_INTERVAL_NS) {
		findings_publish(hub);
		hub->published_ns = hub->now_ns;
	}
}

int hub_step(struct hub *hub, struct error *err)
{
	hub->now_ns = MAX(hub->now_ns, unix_ns());
	struct observation observation;
	int rc = 0;
	if (observe(hub, &observation)) {
		steer(hub, &observation);
		rc = store_traces(hub, &observation, err);
	}
	targets_expire(hub);
	return rc ?: targets_follow_tips(hub, err) ?: saved_update(hub, err);
}
