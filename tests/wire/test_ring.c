#include <string.h>

#include "support/unit.h"
#include "wire/ring.h"

static struct {
	struct wire_ring ring;
	uint64_t guard;
} memory;

static struct wire_writer fresh_writer(uint64_t position)
{
	memset(&memory, 0, sizeof(memory));
	memory.ring.head = memory.ring.tail = position;
	return wire_writer_of(&memory.ring);
}

/* Fills a record of that size with `mark`. */
static bool try_write(struct wire_writer *writer, size_t size, uint8_t mark)
{
	if (!wire_has_room(writer) && !wire_find_room(writer, WIRE_RING_BYTES))
		return false;
	memset(wire_start(writer, 0), mark, size);
	wire_commit(writer, size);
	return true;
}

static void expect_next(size_t size, uint8_t mark)
{
	uint8_t wanted[WIRE_RECORD_MAX];
	memset(wanted, mark, size);
	assert_memory_equal(wire_ring_at(&memory.ring, memory.ring.tail), wanted, size);
	memory.ring.tail += size;
}

static size_t size_of_record(size_t number)
{
	return number % 3 ? WIRE_RECORD_MAX : WIRE_SHORT_RECORD;
}

TEST(a_full_ring_refuses_records_and_keeps_those_it_has)
{
	struct wire_writer writer = fresh_writer(0);
	size_t written = 0, read = 0;
	for (int lap = 0; lap < 5; lap++) {
		while (try_write(&writer, size_of_record(written), written))
			written++;
		assert_in_range(memory.ring.head - memory.ring.tail,
		                WIRE_RING_BYTES - WIRE_RECORD_MAX, WIRE_RING_BYTES);
		for (; read < written; read++)
			expect_next(size_of_record(read), read);
	}
}

TEST(a_record_at_the_end_runs_on_into_the_slack)
{
	struct wire_writer writer = fresh_writer(WIRE_RING_BYTES - 8);
	assert_true(try_write(&writer, WIRE_RECORD_MAX, 1));
	assert_true(try_write(&writer, WIRE_SHORT_RECORD, 2));
	expect_next(WIRE_RECORD_MAX, 1);
	expect_next(WIRE_SHORT_RECORD, 2);
	assert_int_equal(memory.guard, 0);
}

TEST(a_writer_takes_no_more_room_than_it_asks_for)
{
	struct wire_writer writer = fresh_writer(0);
	assert_false(wire_has_room(&writer));
	assert_true(wire_find_room(&writer, 2 * WIRE_SHORT_RECORD));
	wire_commit(&writer, WIRE_SHORT_RECORD);
	assert_true(wire_has_room(&writer));
	wire_commit(&writer, WIRE_SHORT_RECORD);
	assert_false(wire_has_room(&writer));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_full_ring_refuses_records_and_keeps_those_it_has),
		cmocka_unit_test(a_record_at_the_end_runs_on_into_the_slack),
		cmocka_unit_test(a_writer_takes_no_more_room_than_it_asks_for),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
