#include "node/record_cost.h"

#include "base/memory.h"
#include "node/timebase.h"
#include "wire/ring.h"

#define SPANS_PER_TRIAL 2000
#define TRIALS 8
/* The SDK also finds the parent and guards against signals. bench/sdk_cost checks the estimate. */
#define BOOKKEEPING_FACTOR 1.3

__attribute__((noinline)) static void write_record(struct wire_writer *writer,
                                                   enum wire_clock clock, size_t size)
{
	if (!wire_has_room(writer) && !wire_find_room(writer, WIRE_RING_BYTES))
		return;
	uint64_t ticks = wire_ticks(clock);
	struct wire_record *record = wire_start(writer, WIRE_HEADER(.words = size / 8));
	record->trace = (struct wire_trace){ ticks, ticks };
	record->span = record->ticks = ticks;
	wire_commit(writer, size);
}

/* The fastest trial counts: the others met page faults, or other work on the machine. */
double record_cost_measure_ns(enum wire_clock clock)
{
	char *memory = NEW(char, sizeof(struct wire_ring) + WIRE_CACHE_LINE);
	struct wire_ring *ring = (void *)(memory + -(uintptr_t)memory % WIRE_CACHE_LINE);
	struct wire_writer writer = wire_writer_of(ring);
	int64_t fastest_ns = INT64_MAX;
	for (int trial = 0; trial < TRIALS; trial++) {
		int64_t start_ns = monotonic_ns();
		for (int span = 0; span < SPANS_PER_TRIAL; span++) {
			write_record(&writer, clock, sizeof(struct wire_record));
			write_record(&writer, clock, WIRE_SHORT_RECORD);
		}
		int64_t took_ns = monotonic_ns() - start_ns;
		fastest_ns = MIN(fastest_ns, took_ns);
		ring->tail = writer.head;
	}
	free(memory);
	return BOOKKEEPING_FACTOR * (double)fastest_ns / SPANS_PER_TRIAL;
}
