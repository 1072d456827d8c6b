#include "node/queries/tallies.h"

#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"
#include "node/region.h"

#define LOOKS_MAX 1000 /* at a thread that is in advice most of the time */
#define SETTLING_US 2000
#define LAST_PATIENCE_NS (200 * NS_PER_MS)

/* A process that died in advice has left its mark, and the ring to nobody. */
static bool is_at_rest(const struct wire_region *region, size_t ring)
{
	for (int look = 0; look < LOOKS_MAX; look++) {
		if (!wire_load(&region->tallies[ring].is_writing))
			return true;
	}
	return !wire_load(&region->ring_owners[ring]);
}

static void empty(struct tally *tally, tally_reader *read, void *context)
{
	if (!wire_load(&tally->used))
		return;
	read(context, tally);
	tally_clear(tally);
}

void tallies_gather(struct wire_region *region, tally_reader *read, void *context)
{
	for (size_t ring = 0; ring < region_ring_count(region); ring++) {
		struct wire_tallies *tallies = &region->tallies[ring];
		if (!is_at_rest(region, ring))
			continue;
		uint32_t retired = ~wire_load(&tallies->half) & 1;
		empty(&tallies->halves[retired], read, context);
		wire_store(&tallies->half, retired);
	}
}

void tallies_gather_all(struct wire_region *region, tally_reader *read, void *context)
{
	usleep(SETTLING_US);
	int64_t deadline_ns = monotonic_ns() + LAST_PATIENCE_NS;
	for (size_t ring = 0; ring < region_ring_count(region); ring++) {
		while (!is_at_rest(region, ring) && monotonic_ns() < deadline_ns)
			usleep(SETTLING_US);
		for (size_t half = 0; half < ARRAY_LEN(region->tallies[ring].halves); half++)
			empty(&region->tallies[ring].halves[half], read, context);
	}
}
