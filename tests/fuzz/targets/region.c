/* The ring and the tables that a process shares with the node, with anything written to them. */
#include "assemble/entries.h"
#include "fuzz/checks.h"
#include "fuzz/edits.h"
#include "node/intake.h"
#include "node/record_cost.h"

#define RING_AREA 0
#define ROUND_AREA 1 /* an edit of this one makes the node read what there is */
#define TABLE_ROWS 8 /* of each table: more would only dilute the edits */
#define PID_NAMESPACE 1
#define START_NS (1700000000 * NS_PER_S)

enum name {
	SERVICE_NAME = 1,
	SPAN_NAME = 11,
	VARIABLE_NAME = 21,
	NAMES_END = 64,
};

/* An odd id stands for this process, and an even one for a process that has ended. */
STAND_IN(int, clock_getcpuclockid, pid_t pid, clockid_t *clock)
{
	*clock = CLOCK_PROCESS_CPUTIME_ID;
	return pid % 2 ? 0 : ESRCH;
}

STAND_IN(double, record_cost_measure_ns, enum wire_clock clock UNUSED)
{
	return 50; /* measuring would take most of a run */
}

/* Every run begins at the same time, and small numbers of ticks lie just before it. */
STAND_IN(void, timebase_open, struct timebase *base, enum wire_clock clock)
{
	struct clock_reading now = { monotonic_ns(), START_NS };
	*base = (struct timebase){
		.clock = clock,
		.epoch_ns = START_NS - now.ticks,
		.measured = now,
		.line = { now, .ns_per_tick = 1 },
		.former = { { .ns = START_NS - NS_PER_MS }, .ns_per_tick = 1 },
	};
}

static void put_name(struct wire_region *shared, enum name name, const char *text)
{
	struct wire_name *entry = wire_name_at(shared, name);
	entry->length = strlen(text);
	memcpy(entry->text, text, entry->length);
}

static void join_as_process(struct wire_region *shared)
{
	put_name(shared, SERVICE_NAME, "shop");
	put_name(shared, SPAN_NAME, "request");
	put_name(shared, VARIABLE_NAME, "user");
	shared->service_names[0] = SERVICE_NAME;
	struct wire_place *places = &shared->services[0].places[WIRE_POINT_FIRST];
	places[0] = (struct wire_place){ .name = SPAN_NAME, .flags = WIRE_PLACE_LISTED };
	places[1] = (struct wire_place){ .name = VARIABLE_NAME,
		                         .flags = WIRE_PLACE_LISTED | WIRE_PLACE_VARIABLE };
	shared->processes[0] =
		(struct wire_process){ .pid = 1, .serial = 1, .pid_namespace = PID_NAMESPACE };
	shared->ring_limit = 1;
}

/* An edit of the ring is a record: it is appended, whatever its offset says. */
static void append_record(struct slice *rest, struct wire_ring *ring)
{
	fuzz_take(rest, 3);
	size_t length = fuzz_take(rest, 1);
	length = MIN(length, rest->length);
	memcpy(wire_ring_at(ring, ring->head), rest->data, length);
	ring->head += roundup(length, sizeof(uint64_t));
	*rest = slice_range(*rest, length, rest->length);
}

static void play(struct intake *intake, struct slice edits)
{
	struct wire_region *shared = intake->region.shared;
	struct wire_service *service = shared->services;
	const struct area areas[] = {
		[ROUND_AREA] = { 0 },
		{ shared->rings, offsetof(struct wire_ring, words) },
		{ shared, offsetof(struct wire_region, ring_limit) },
		{ shared->ring_owners, TABLE_ROWS * sizeof(*shared->ring_owners) },
		{ shared->processes, TABLE_ROWS * sizeof(*shared->processes) },
		{ shared->service_names, TABLE_ROWS * sizeof(*shared->service_names) },
		{ shared->name_words, NAMES_END * sizeof(*shared->name_words) },
		{ &service->revision, sizeof(service->revision) },
		{ service->places, TABLE_ROWS * sizeof(*service->places) },
	};
	while (edits.length) {
		if (*edits.data == RING_AREA)
			append_record(&edits, shared->rings);
		else if (edits_apply_next(&edits, areas, ARRAY_LEN(areas)) == ROUND_AREA)
			intake_round(intake);
	}
}

bool fuzz_region(struct slice input)
{
	struct intake *intake = NEW(struct intake, 1);
	struct error err;
	int rc = intake_open(intake, WIRE_CLOCK_MONOTONIC, &err);
	assert(!rc);
	intake->region.id_base = 1;
	intake->roster.pid_namespace = PID_NAMESPACE;
	join_as_process(intake->region.shared);
	play(intake, input);
	intake_finish(intake);
	catalog_refresh(&intake->catalog);
	vec_for_each(point, &intake->catalog.points)
		assert(point->service && point->name);

	struct trace_set set = { 0 };
	struct warnings warnings = { 0 };
	assembler_take(intake->assembler, &set);
	entries_assemble(&set);
	check_traces(&set);
	intake_warn(intake, false, &warnings);
	assert(!intake->garbled || warnings.texts.count);
	bool is_sound = set.traces.count && !warnings.texts.count;
	warnings_free(&warnings);
	trace_set_free(&set);
	intake_close(intake);
	free(intake);
	return is_sound;
}
