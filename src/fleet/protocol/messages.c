#include "fleet/protocol/messages.h"

#include <sys/random.h>

#include "base/clock.h"
#include "fleet/protocol/layouts.h"

static const struct layout_member blob_members[] = {
	AS(blob, bytes, BYTES),
};
static const struct layout blob_layout = LAYOUT(blob);

static const struct layout_member named_point_members[] = {
	AS(named_point, kind, 32_BITS),
	AS(named_point, service, NAME),
	AS(named_point, name, NAME),
	AS(named_point, sample_shift, 32_BITS),
};
const struct layout named_point_layout = LAYOUT(named_point);

static const struct layout_member listed_point_members[] = {
	AS(listed_point, index, 32_BITS),           AS(listed_point, point.kind, 32_BITS),
	AS(listed_point, point.service, NAME),      AS(listed_point, point.name, NAME),
	AS(listed_point, point.file, NAME),         AS(listed_point, point.line, 32_BITS),
	AS(listed_point, point.skeleton, BOOL),     AS(listed_point, point.is_found, BOOL),
	AS(listed_point, point.is_leaf, BOOL),      AS(listed_point, point.is_call, BOOL),
	AS(listed_point, point.is_withdrawn, BOOL), AS(listed_point, point.records_per_s, 64_BITS),
};
static const struct layout listed_point_layout = LAYOUT(listed_point);

static const struct layout_member point_number_members[] = {
	AS(point_number, index, 32_BITS),
};
static const struct layout point_number_layout = LAYOUT(point_number);

static const struct layout_member stack_sighting_members[] = {
	AS(stack_sighting, trace.high, 64_BITS),
	AS(stack_sighting, trace.low, 64_BITS),
	AS(stack_sighting, caller, 32_BITS),
	LIST(stack_sighting, points, point_number_layout),
};
static const struct layout stack_sighting_layout = LAYOUT(stack_sighting);

static const struct layout_member dispatch_members[] = {
	AS(dispatch, sequence, 64_BITS),
	AS(dispatch, plane, 64_BITS),
	AS(dispatch, revision, 64_BITS),
	AS(dispatch, epoch_ns, 64_BITS),
	AS(dispatch, settled_ns, 64_BITS),
	AS(dispatch, switched_ns, 64_BITS),
	AS(dispatch, usage.record_cost_ns, 64_BITS),
	AS(dispatch, usage.record_bytes, 64_BITS),
	AS(dispatch, usage.records, 64_BITS),
	AS(dispatch, usage.dropped, 64_BITS),
	AS(dispatch, usage.watching_ns, 64_BITS),
	AS(dispatch, usage.kernel_ns, 64_BITS),
	AS(dispatch, usage.process_cpu_ns, 64_BITS),
	AS(dispatch, can_explore, BOOL),
	LIST(dispatch, points, listed_point_layout),
	LIST(dispatch, sightings, stack_sighting_layout),
	AS(dispatch, spans, BYTES),
	LIST(dispatch, tallies, blob_layout),
	AS(dispatch, missed_advice, 64_BITS),
	AS(dispatch, privacy, BYTES),
};
const struct layout dispatch_layout = LAYOUT(dispatch);

static const struct layout_member named_process_members[] = {
	AS(named_process, pid, 32_BITS),
	AS(named_process, service, NAME),
};
static const struct layout named_process_layout = LAYOUT(named_process);

static const struct layout_member node_status_members[] = {
	AS(node_status, host, NAME),
	LIST(node_status, addresses, blob_layout),
	LIST(node_status, allowed, blob_layout),
	LIST(node_status, warnings, blob_layout),
	LIST(node_status, processes, named_process_layout),
	AS(node_status, longest_pause_ns, 64_BITS),
	AS(node_status, kernel_events, 64_BITS),
	AS(node_status, kernel_events_lost, 64_BITS),
};
const struct layout node_status_layout = LAYOUT(node_status);

static const struct layout_member node_call_members[] = {
	AS(node_call, version, 32_BITS),
	AS(node_call, identity, 64_BITS),
	AS(node_call, status, BYTES),
	LIST(node_call, dispatches, blob_layout),
	AS(node_call, dropped_dispatches, 64_BITS),
	AS(node_call, monotonic_to_server_ns, 64_BITS),
	AS(node_call, clock_offset_ns, 64_BITS),
	AS(node_call, round_trip_ns, 64_BITS),
};
const struct layout node_call_layout = LAYOUT(node_call);

static const struct layout_member wanted_process_members[] = {
	AS(wanted_process, name, NAME),
	AS(wanted_process, port, 32_BITS),
};
static const struct layout wanted_process_layout = LAYOUT(wanted_process);

static const struct layout_member wanted_query_members[] = {
	AS(wanted_query, id, 32_BITS),
	AS(wanted_query, slot, 32_BITS),
	AS(wanted_query, text, BYTES),
};
static const struct layout wanted_query_layout = LAYOUT(wanted_query);

static const struct layout_member wanted_callees_members[] = {
	AS(wanted_callees, number, 64_BITS),
	AS(wanted_callees, service, NAME),
	AS(wanted_callees, name, NAME),
};
static const struct layout wanted_callees_layout = LAYOUT(wanted_callees);

static const struct layout_member orders_members[] = {
	AS(orders, received_ns, 64_BITS),
	AS(orders, answered_ns, 64_BITS),
	AS(orders, plane, 64_BITS),
	AS(orders, points_known, 32_BITS),
	AS(orders, generation, 64_BITS),
	LIST(orders, processes, wanted_process_layout),
	AS(orders, revision, 64_BITS),
	LIST(orders, enabled, named_point_layout),
	AS(orders, scout_after_ns, 64_BITS),
	LIST(orders, callers, wanted_callees_layout),
	LIST(orders, queries, wanted_query_layout),
	AS(orders, privacy, BYTES),
};
const struct layout orders_layout = LAYOUT(orders);

uint64_t fleet_random(void)
{
	uint64_t bits = 0;
	if (getrandom(&bits, sizeof(bits), 0) != sizeof(bits))
		bits = (uint64_t)unix_ns();
	return bits ?: 1;
}
