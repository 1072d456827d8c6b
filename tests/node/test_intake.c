/* The node must survive whatever a broken process leaves in the region. The test plays that process
 * and writes there directly. */
#include <pthread.h>
#include <unistd.h>

#include "assemble/entries.h"
#include "node/intake.h"
#include "outline.h"
#include "support/unit.h"

enum {
	SERVICE_NAME = 1,
	SPAN_NAME = 11,
	VARIABLE_NAME = 21
};
enum {
	SPAN_POINT = WIRE_POINT_FIRST,
	VARIABLE_POINT
};

static struct intake *intake;
static struct wire_region *shared;
static struct wire_writer writer;
static uint64_t trace_count;

static void put_name(uint32_t name, const char *text)
{
	struct wire_name *entry = wire_name_at(shared, name);
	entry->length = strlen(text);
	memcpy(entry->text, text, entry->length);
}

static void join_as_process(void)
{
	put_name(SERVICE_NAME, "shop");
	put_name(SPAN_NAME, "request");
	put_name(VARIABLE_NAME, "user");
	shared->service_names[0] = SERVICE_NAME;
	shared->services[0].places[SPAN_POINT] =
		(struct wire_place){ .name = SPAN_NAME, .flags = WIRE_PLACE_LISTED };
	shared->services[0].places[VARIABLE_POINT] =
		(struct wire_place){ .name = VARIABLE_NAME,
		                     .flags = WIRE_PLACE_LISTED | WIRE_PLACE_VARIABLE };
	shared->processes[0] = (struct wire_process){ .pid = getpid(), .serial = 1 };
	shared->ring_limit = 1;
	writer = wire_writer_of(&shared->rings[0]);
}

static int set_up(void **state __attribute__((unused)))
{
	trace_count = 0;
	intake = NEW(struct intake, 1);
	assert_int_equal(intake_open(intake, WIRE_CLOCK_MONOTONIC, &(struct error){ 0 }), 0);
	shared = intake->region.shared;
	join_as_process();
	return 0;
}

static int tear_down(void **state __attribute__((unused)))
{
	intake_close(intake);
	free(intake);
	return 0;
}

/* Returns it, still in the ring. */
static struct wire_record *write_record(enum wire_record_type type, uint16_t point)
{
	size_t size = type == WIRE_END ? WIRE_SHORT_RECORD : sizeof(struct wire_record);
	struct wire_record *record =
		wire_start(&writer, WIRE_HEADER(.type = type, .words = size / 8, .point = point));
	record->trace = (struct wire_trace){ .low = trace_count };
	record->span = 1;
	record->ticks = wire_monotonic_ns();
	record->parent = 0;
	wire_commit(&writer, size);
	return record;
}

struct request_records {
	struct wire_record *begin, *value, *end;
};

static struct request_records write_request(void)
{
	trace_count++;
	struct request_records records = { .begin = write_record(WIRE_BEGIN, SPAN_POINT) };
	records.value = write_record(WIRE_STRING, VARIABLE_POINT);
	records.value->length = 3;
	memcpy(&records.value->parent, "ada", 4);
	records.end = write_record(WIRE_END, 0);
	return records;
}

static const char *finish(void)
{
	struct trace_set set = { 0 };
	intake_finish(intake);
	assembler_take(intake->assembler, &set);
	entries_assemble(&set);
	const char *text = outline(set.traces.items, set.traces.count);
	trace_set_free(&set);
	return text;
}

static void expect_garbled(uint64_t times)
{
	intake_round(intake);
	assert_int_equal(intake->garbled, times);
}

TEST(nonsense_is_skipped_with_a_warning_and_later_requests_arrive)
{
	uint64_t times = 0;
	write_request().begin->header.words = 0;
	expect_garbled(++times);
	write_request().end->header.words = UINT8_MAX;
	expect_garbled(++times);
	write_request().begin->header.type = UINT8_MAX;
	expect_garbled(++times);
	write_request().begin->header.service = UINT8_MAX;
	expect_garbled(++times);
	write_request().begin->header.point = VARIABLE_POINT;
	expect_garbled(++times);
	write_request().end->header.process = WIRE_PROCESSES;
	expect_garbled(++times);
	write_request().end->ticks = INT64_MAX;
	expect_garbled(++times);
	write_request().value->length = 9;
	expect_garbled(++times);

	usleep(1); /* what follows must be later than the damage, also on a coarse clock */
	write_request();
	assert_string_equal(finish(), "request[user=ada]");
	struct warnings warnings = { 0 };
	intake_warn(intake, false, &warnings);
	assert_non_null(strstr(warnings.texts.items[0], "overwrote the memory"));
	warnings_free(&warnings);
}

TEST(a_ring_that_claims_more_than_it_can_hold_is_not_read)
{
	write_request();
	shared->rings[0].head = UINT64_MAX / 2;
	shared->ring_limit = UINT32_MAX;
	expect_garbled(1);
	assert_string_equal(finish(), "");
}

static void *flip_ring_limit(void *is_done)
{
	while (!wire_load((bool *)is_done))
		wire_store(&shared->ring_limit,
		           wire_load(&shared->ring_limit) == 1 ? UINT32_MAX : 1);
	return NULL;
}

TEST(a_count_of_rings_that_keeps_changing_stays_in_bounds)
{
	bool is_done = false;
	pthread_t flipper;
	assert_int_equal(pthread_create(&flipper, NULL, flip_ring_limit, &is_done), 0);
	size_t most = 0;
	for (size_t rounds = 0; rounds < 10000000 || most < WIRE_RINGS; rounds++) {
		size_t count = region_ring_count(shared);
		most = MAX(most, count);
	}
	wire_store(&is_done, true);
	pthread_join(flipper, NULL);
	assert_int_equal(most, WIRE_RINGS);
}

static void write_thread(int64_t tid)
{
	write_record(WIRE_THREAD, 0)->integer = tid;
}

TEST(a_span_has_the_thread_that_held_the_ring_or_none_after_damage)
{
	write_thread(41);
	write_request().begin->header.words = 0;
	write_thread(42);
	expect_garbled(1);
	intake->garbled_ns = 0; /* or it might set the next ones aside */
	write_request();
	write_thread(43);
	write_request();
	write_thread(44);
	intake_round(intake);
	write_request();

	struct trace_set set = { 0 };
	intake_finish(intake);
	assembler_take(intake->assembler, &set);
	entries_assemble(&set);
	const uint32_t threads_by_trace[] = { [2] = 0, [3] = 43, [4] = 44 };
	assert_int_equal(set.traces.count, 3);
	vec_for_each(trace, &set.traces)
		assert_int_equal(trace->spans->thread, threads_by_trace[trace->spans->trace.low]);
	trace_set_free(&set);
}

TEST(a_span_that_is_its_own_parent_is_harmless)
{
	write_request().begin->parent = 1;
	assert_string_equal(finish(), "request[user=ada]");
}

TEST(invalid_utf8_is_repaired)
{
	put_name(SPAN_NAME, "a\xff");
	memcpy(&write_request().value->parent, "ad\xc3", 4);
	assert_string_equal(finish(), "a\uFFFD[user=ad\uFFFD]");
}

TEST(rewriting_names_cannot_make_symbols_without_end)
{
	const struct symbol *first = region_name(&intake->region, SPAN_NAME);
	put_name(SPAN_NAME, "another");
	assert_ptr_equal(region_name(&intake->region, SPAN_NAME), first);

	/* Names that overlap, one starting at every word. */
	for (size_t word = 0; word < WIRE_NAME_WORDS; word++)
		shared->name_words[word] = WIRE_NAME_MAX;
	size_t bytes = 0;
	for (uint32_t name = 1; name < WIRE_NAME_WORDS; name++)
		bytes += region_name(&intake->region, name) ? WIRE_NAME_MAX : 0;
	assert_in_range(bytes, 1, sizeof(shared->name_words));
}

TEST(random_damage_spares_other_requests)
{
	for (uint64_t seed = 0; seed < 20000; seed++) {
		uint8_t *bytes = (uint8_t *)write_request().begin;
		uint64_t noise = wire_mix(seed);
		bytes[noise % (2 * sizeof(struct wire_record) + WIRE_SHORT_RECORD)] = noise >> 32;
		intake_round(intake);
		intake->garbled_ns = 0; /* or it would set all of them aside */
	}
	assert_in_range(intake->garbled, 1, 19999);
	assert_non_null(strstr(finish(), "request[user=ada]; request"));
}

#define WITH_INTAKE(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		WITH_INTAKE(nonsense_is_skipped_with_a_warning_and_later_requests_arrive),
		WITH_INTAKE(a_ring_that_claims_more_than_it_can_hold_is_not_read),
		WITH_INTAKE(a_count_of_rings_that_keeps_changing_stays_in_bounds),
		WITH_INTAKE(a_span_has_the_thread_that_held_the_ring_or_none_after_damage),
		WITH_INTAKE(a_span_that_is_its_own_parent_is_harmless),
		WITH_INTAKE(invalid_utf8_is_repaired),
		WITH_INTAKE(rewriting_names_cannot_make_symbols_without_end),
		WITH_INTAKE(random_damage_spares_other_requests),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
