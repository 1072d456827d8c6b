/* A node's call: its dispatches go into the hub, and its orders come out. */
#include "assemble/entries.h"
#include "base/clock.h"
#include "base/text.h"
#include "fleet/board/queries.h"
#include "fleet/board/switches.h"
#include "fleet/hub/members.h"
#include "formats/read.h"
#include "trace/privacy.h"

#define HELD_SPANS_MAX 1000000

/* A dispatch, with its spans read and its times the server's. */
struct opened {
	struct dispatch dispatch;
	struct delivery *delivery;
};

typedef VEC(struct opened) opened_list;

/* Whatever the numbers, the result is a time. */
static int64_t shifted(int64_t ns, int64_t shift_ns)
{
	int64_t sum = 0;
	return __builtin_add_overflow(ns, shift_ns, &sum) ? 0 : MIN(MAX(sum, 0), TIME_MAX_NS);
}

static void shift_span(struct span *span, int64_t shift_ns)
{
	span->start_ns = shifted(span->start_ns, shift_ns);
	span->end_ns = shifted(span->end_ns, shift_ns);
	for (uint32_t i = 0; span->extras && i < span->extras->event_count; i++) {
		struct span_event *event = (struct span_event *)&span->extras->events[i];
		event->time_ns = shifted(event->time_ns, shift_ns);
	}
}

static int open_dispatch(struct slice bytes, const struct node_call *call, struct opened *out,
                         struct error *err)
{
	struct dispatch *dispatch = &out->dispatch;
	struct trace_set *parts = &(out->delivery = NEW(struct delivery, 1))->parts;
	if (!codec_decode(&dispatch_layout, bytes, dispatch))
		return error_set(err, -EINVAL, "a dispatch is malformed");
	int64_t shift_ns = (int64_t)((uint64_t)call->monotonic_to_server_ns - dispatch->epoch_ns);
	dispatch->settled_ns = shifted(dispatch->settled_ns, shift_ns);
	dispatch->switched_ns = shifted(dispatch->switched_ns, shift_ns);
	if (!dispatch->spans.length)
		return 0;

	struct warnings ignored = { 0 };
	int rc = formats_read_memory("a dispatch", dispatch->spans,
	                             &(struct read_options){ .keep_extras = true }, parts, &ignored,
	                             err);
	warnings_free(&ignored);
	vec_for_each(batch, &parts->pending) {
		vec_for_each(span, &batch->spans)
			shift_span(span, shift_ns);
	}
	entries_assemble(parts);
	return rc;
}

static void start_plane(struct member *member, const struct dispatch *dispatch)
{
	member->plane = dispatch->plane;
	member->points.count = 0;
	member->usage = (struct plane_usage){ 0 };
	member->missed_advice = 0;
}

/* One that comes after a gap is sent again, once the node has heard how many are known. */
static void take_points(struct hub *hub, struct member *member, const struct dispatch *dispatch)
{
	vec_for_each(listed, &dispatch->points) {
		const struct point *point = &listed->point;
		if (listed->index > member->points.count ||
		    !named_point_is_whole(
			    (struct named_point){ point->kind, point->service, point->name, 0 }))
			continue;
		uint32_t index = switches_list_point(&hub->board, point);
		if (listed->index == member->points.count)
			vec_push(&member->points, index);
	}
}

static void take_sightings(const struct member *member, const struct opened *opened)
{
	vec_for_each(sighting, &opened->dispatch.sightings) {
		struct held_sighting held = { .trace = sighting->trace };
		if (sighting->caller >= member->points.count)
			continue;
		held.caller = member->points.items[sighting->caller];
		vec_for_each(point, &sighting->points) {
			if (point->index < member->points.count)
				vec_push(&held.points, member->points.items[point->index]);
		}
		vec_push(&opened->delivery->sightings, held);
	}
}

static void take_usage(struct plane_usage *total, struct plane_usage *last, struct plane_usage now)
{
	total->record_cost_ns = now.record_cost_ns;
	total->record_bytes = now.record_bytes;
	total->records += now.records - last->records;
	total->dropped += now.dropped - last->dropped;
	total->watching_ns += now.watching_ns - last->watching_ns;
	total->kernel_ns += now.kernel_ns - last->kernel_ns;
	total->process_cpu_ns =
		shifted(total->process_cpu_ns,
	                (int64_t)((uint64_t)now.process_cpu_ns - last->process_cpu_ns));
	*last = now;
}

static void take_tallies(struct board *board, struct member *member,
                         const struct dispatch *dispatch)
{
	uint64_t missed = dispatch->missed_advice;
	queries_add_misses(board, missed - MIN(missed, member->missed_advice));
	member->missed_advice = missed;
	if (!board->queries.count || !dispatch->tallies.count)
		return;

	struct tally *tally = NEW(struct tally, 1);
	vec_for_each(blob, &dispatch->tallies) {
		size_t size = MIN(blob->bytes.length, sizeof(*tally));
		if (!size)
			continue;
		memcpy(tally, blob->bytes.data, size);
		queries_add_tally(board, tally);
		memset(tally, 0, size);
	}
	free(tally);
}

static void take_in(struct hub *hub, struct member *member, struct opened *opened)
{
	const struct dispatch *dispatch = &opened->dispatch;
	if (dispatch->sequence <= member->sequence)
		return;
	member->sequence = dispatch->sequence;
	if (dispatch->plane != member->plane)
		start_plane(member, dispatch);
	member->revision = dispatch->revision;
	member->settled_ns = dispatch->settled_ns;
	member->switched_ns = dispatch->switched_ns;
	member->can_explore = dispatch->can_explore;
	take_usage(&hub->usage, &member->usage, dispatch->usage);
	/* Its spans were screened as they were read, but a request's text is in their names. */
	if (!privacy_is_met_by(dispatch->privacy)) {
		hub->unscreened_dispatches++;
		return;
	}
	take_points(hub, member, dispatch);
	take_sightings(member, opened);
	take_tallies(&hub->board, member, dispatch);

	if (hub->held_spans >= HELD_SPANS_MAX) {
		hub->refused_dispatches++;
		return;
	}
	hub->held_spans += opened->delivery->parts.record_count;
	vec_push(&hub->deliveries, opened->delivery);
	opened->delivery = NULL;
}

static void write_orders(const struct hub *hub, const struct member *member, int64_t received_ns,
                         struct buffer *out)
{
	struct buffer privacy = { 0 };
	privacy_write_flags(&privacy);
	struct orders orders = {
		.received_ns = received_ns,
		.plane = member->plane,
		.points_known = member->points.count,
		.generation = hub->generation,
		.privacy = buffer_slice(&privacy),
	};
	vec_for_each(target, &hub->targets) {
		if (!target->host || name_matches(target->host->text, member->status.host->text))
			vec_push(&orders.processes, target->process);
	}
	board_fill_orders(&hub->board, &orders);
	orders.answered_ns = unix_ns();
	codec_encode(&orders_layout, &orders, out);
	codec_free(&orders_layout, &orders);
	buffer_free(&privacy);
}

static int answer(struct hub *hub, const struct node_call *call, const opened_list *dispatches,
                  int64_t received_ns, struct buffer *orders)
{
	pthread_mutex_lock(&hub->board.lock);
	struct member *member = members_greet(hub, call, received_ns);
	for (size_t i = 0; member && i < dispatches->count; i++)
		take_in(hub, member, &dispatches->items[i]);
	if (member)
		write_orders(hub, member, received_ns, orders);
	pthread_mutex_unlock(&hub->board.lock);
	return member ? 0 : -EINVAL;
}

int hub_answer(struct hub *hub, struct slice bytes, struct buffer *orders, struct error *err)
{
	int64_t received_ns = unix_ns();
	struct node_call call = { 0 };
	opened_list dispatches = { 0 };
	int rc = 0;
	if (!codec_decode(&node_call_layout, bytes, &call) || !call.version)
		rc = error_set(err, -EINVAL, "this is no call of a node");
	else if (call.version != FLEET_VERSION)
		rc = error_set(err, -EPROTO, "the node speaks version %u, and this server %d",
		               call.version, FLEET_VERSION);
	for (size_t i = 0; !rc && i < call.dispatches.count; i++) {
		vec_push(&dispatches, (struct opened){ 0 });
		rc = open_dispatch(call.dispatches.items[i].bytes, &call, vec_last(&dispatches),
		                   err);
	}
	if (!rc && answer(hub, &call, &dispatches, received_ns, orders))
		rc = error_set(err, -EINVAL, "the node's status is malformed");

	vec_for_each(opened, &dispatches) {
		codec_free(&dispatch_layout, &opened->dispatch);
		if (opened->delivery)
			delivery_free(opened->delivery);
	}
	vec_free(&dispatches);
	codec_free(&node_call_layout, &call);
	return rc;
}
