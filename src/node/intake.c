#include "node/intake.h"

#include "base/text.h"
#include "node/decode.h"
#include "node/record_cost.h"

#define LEASE_NS (2 * NS_PER_S)
#define POLL_INTERVAL_NS (50 * NS_PER_MS)
#define MEGABYTE ((size_t)1 << 20)
#define REQUESTS_MAX 200000
#define REQUEST_MEGABYTES_MAX 8
#define MEGABYTES_MAX 128

static int64_t last_loss_ns(void *context, struct trace_id trace)
{
	struct intake *intake = context;
	struct wire_trace wire = { trace.high, trace.low };
	uint64_t ticks = wire_load(wire_loss_bucket(intake->region.shared, wire));
	return MAX(ticks ? timebase_ns(&intake->timebase, ticks) : 0, intake->garbled_ns);
}

static void renew_lease(struct intake *intake)
{
	uint64_t length = (uint64_t)((double)LEASE_NS / intake->timebase.line.ns_per_tick);
	wire_store(&intake->region.shared->lease_ticks,
	           wire_ticks(intake->timebase.clock) + length);
}

int intake_open(struct intake *intake, enum wire_clock clock, struct error *err)
{
	int rc = region_open(&intake->region, clock, err);
	if (rc)
		return rc;
	timebase_open(&intake->timebase, clock);
	intake->catalog.region = &intake->region;
	roster_init(&intake->roster, &intake->catalog);
	intake->span_cost_ns = record_cost_measure_ns(clock);
	intake->assembler = assembler_new(&(struct assembler_options){
		.max_requests = REQUESTS_MAX,
		.max_request_bytes = REQUEST_MEGABYTES_MAX * MEGABYTE,
		.max_bytes = MEGABYTES_MAX * MEGABYTE,
		.span_cost_ns = intake->span_cost_ns,
		.last_loss_ns = last_loss_ns,
		.context = intake,
	});
	renew_lease(intake);
	return 0;
}

void intake_close(struct intake *intake)
{
	assembler_free(intake->assembler);
	measuring_free(&intake->measuring);
	vec_free(&intake->roster.arrivals);
	catalog_free(&intake->catalog);
	region_close(&intake->region);
}

static bool take_record(struct intake *intake, const struct decoder *decoder,
                        struct ring_reader *reader, const union record_copy *copy)
{
	const struct wire_record *record = &copy->record;
	if (record->header.type == WIRE_THREAD) {
		reader->thread = (uint32_t)record->integer;
		return true;
	}
	struct event event;
	if (!record_decode(decoder, copy, &event))
		return false;

	event.thread = record_is_threadless(record) ? 0 : reader->thread;
	assembler_add(intake->assembler, (struct trace_id){ record->trace.high, record->trace.low },
	              &event);
	intake->records += event.type == EVENT_BEGIN || event.type == EVENT_VALUE;
	if (event.type == EVENT_READING)
		measuring_charge(&intake->measuring, event.cost_ns);
	return true;
}

static bool read_records(struct intake *intake, const struct decoder *decoder,
                         struct wire_ring *ring, struct ring_reader *reader, uint64_t head)
{
	if (head - reader->tail > WIRE_RING_BYTES)
		return false;
	for (uint64_t tail = reader->tail; tail != head;) {
		union record_copy copy;
		size_t size = record_copy(ring, tail, head - tail, &copy);
		if (!size || !take_record(intake, decoder, reader, &copy))
			return false;
		tail += size;
	}
	return true;
}

static size_t drain_rings(struct intake *intake, int64_t now_ns)
{
	struct wire_region *shared = intake->region.shared;
	struct decoder decoder = { &intake->roster, &intake->timebase, now_ns, &intake->measuring };
	size_t ring_count = region_ring_count(shared);
	size_t fullest = 0;
	for (size_t i = 0; i < ring_count; i++) {
		struct wire_ring *ring = &shared->rings[i];
		struct ring_reader *reader = &intake->readers[i];
		uint64_t head = wire_load(&ring->head);
		if (head == reader->tail)
			continue;

		/* Nobody can tell whose records were in the rest, so no open request is trusted. */
		if (!read_records(intake, &decoder, ring, reader, head)) {
			reader->thread = 0;
			intake->garbled++;
			intake->garbled_ns = timebase_now_ns(&intake->timebase);
		}
		fullest = MAX(fullest, head - reader->tail);
		reader->tail = head;
		wire_store(&ring->tail, head);
	}
	return fullest;
}

/* Processes are looked at before the rings, so that one found dead has nothing left in them. */
static size_t poll_and_drain(struct intake *intake, int64_t now_ns)
{
	intake->polled_ns = now_ns;
	bool any_ended = roster_poll(&intake->roster, now_ns);
	size_t fullest = drain_rings(intake, now_ns);
	if (any_ended) {
		assembler_end_processes(intake->assembler, intake->roster.ended_ns);
		roster_release_ended(&intake->roster);
	}
	return fullest;
}

size_t intake_round(struct intake *intake)
{
	timebase_maintain(&intake->timebase);
	int64_t now_ns = timebase_now_ns(&intake->timebase);
	size_t fullest;
	if (llabs(now_ns - intake->polled_ns) >= POLL_INTERVAL_NS) {
		renew_lease(intake);
		fullest = poll_and_drain(intake, now_ns);
	} else {
		fullest = drain_rings(intake, now_ns);
	}
	assembler_end_round(intake->assembler, now_ns);
	return fullest;
}

void intake_finish(struct intake *intake)
{
	wire_store(&intake->region.shared->lease_ticks, 0);
	poll_and_drain(intake, timebase_now_ns(&intake->timebase));
	roster_name_all(&intake->roster);
	assembler_finish(intake->assembler, timebase_now_ns(&intake->timebase));
}

static void warn_about_processes(const struct intake *intake, bool saw_sockets,
                                 struct warnings *warnings)
{
	struct wire_region *shared = intake->region.shared;
	bool lacks_records = !intake->records && !wire_load(&shared->is_only_queried);
	if (wire_load(&shared->greeting.strangers))
		warnings_add(warnings, "a process was not traced because its libpythia belongs to "
		                       "another version of Pythia; install the two together");
	else if (!intake->roster.seen_count)
		warnings_add(warnings,
		             "no process loaded libpythia: it must be linked dynamically, and keep "
		             "LD_PRELOAD and %s in its environment",
		             WIRE_REGION_VARIABLE);
	else if (lacks_records && saw_sockets)
		warnings_add(
			warnings,
			"no request was read from a socket; if the work arrives by other means, "
			"name the function that does it with --request");
	else if (lacks_records && !wire_load(&shared->dropped))
		warnings_add(warnings, "the program served no request: one starts at a "
		                       "PYTHIA_SERVER or PYTHIA_SKELETON span");

	if (wire_load(&shared->refused))
		warnings_add(
			warnings,
			"some points or services are missing: the limits are %s names of points "
			"and %d of services",
			count_text(WIRE_POINTS - WIRE_POINT_FIRST).text, WIRE_SERVICES);
	if (intake->garbled)
		warnings_add(
			warnings,
			"a process overwrote the memory that it shares with Pythia; what made no "
			"sense was skipped (%s time%s)",
			count_text(intake->garbled).text, plural(intake->garbled));
}

void intake_warn(const struct intake *intake, bool saw_sockets, struct warnings *warnings)
{
	warn_about_processes(intake, saw_sockets, warnings);
	measuring_warn(&intake->measuring, warnings);

	uint64_t dropped = wire_load(&intake->region.shared->dropped);
	struct assembler_losses losses = assembler_losses(intake->assembler);
	if (dropped || losses.damaged)
		warnings_add(
			warnings,
			"%s record%s dropped because Pythia could not keep up, and %s request%s "
			"left out as incomplete",
			count_text(dropped).text, plural(dropped), count_text(losses.damaged).text,
			plural(losses.damaged));
	if (losses.cut)
		warnings_add(
			warnings,
			"%s request%s cut and left out: the limits are %d MB of records in one, "
			"%d MB in all, and %s open at once",
			count_text(losses.cut).text, plural(losses.cut), REQUEST_MEGABYTES_MAX,
			MEGABYTES_MAX, count_text(REQUESTS_MAX).text);
	if (losses.late)
		warnings_add(warnings,
		             "%s piece%s of work left out for coming after the request had been "
		             "handed over",
		             count_text(losses.late).text, plural(losses.late));
}
