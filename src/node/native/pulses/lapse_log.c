#include "node/native/pulses/lapse_log.h"

#define WAITS_MAX 20 /* for a writer, which may have died */

static bool is_sound(const struct wire_lapse *lapse)
{
	return lapse->ring < WIRE_RINGS && lapse->process < WIRE_PROCESSES &&
	       lapse->kind <= WIRE_LAPSE_FORK && lapse->start_ticks < lapse->end_ticks;
}

bool lapse_read(struct lapse_reader *reader, const struct wire_hunt *hunt, struct wire_lapse *out)
{
	uint64_t count = wire_load(&hunt->lapse_count);
	if (count > reader->next && count - reader->next > WIRE_LAPSES) {
		reader->lost += count - reader->next - WIRE_LAPSES;
		reader->next = count - WIRE_LAPSES;
	}
	while (reader->next < count) {
		const struct wire_lapse *entry = &hunt->lapses[reader->next % WIRE_LAPSES];
		bool is_written = wire_load(&entry->serial) == reader->next + 1;
		if (!is_written && reader->waits++ < WAITS_MAX)
			return false;
		*out = *entry;
		__atomic_thread_fence(__ATOMIC_ACQUIRE);
		bool is_whole = is_written && wire_load(&entry->serial) == reader->next + 1;
		reader->next++;
		reader->waits = is_written ? 0 : reader->waits;
		if (is_whole && is_sound(out))
			return true;
		reader->lost++;
	}
	return false;
}
