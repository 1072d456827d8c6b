#include "server/analyst/worker/recall.h"

#include "base/map.h"
#include "base/memory.h"

#define SLOTS ((size_t)1 << 22)

/* The slot with the hash's fingerprint, or the free one where that would go. */
static uint32_t *find(uint32_t *table, uint64_t hash, uint32_t fingerprint)
{
	size_t slot = hash % SLOTS;
	while (table[slot] && table[slot] != fingerprint)
		slot = (slot + 1) % SLOTS;
	return &table[slot];
}

static void turn_over(struct recall *recall)
{
	free(recall->older);
	recall->older = recall->recent;
	recall->recent = NEW(uint32_t, SLOTS);
	recall->recent_count = 0;
	recall->newest_forgotten_ns = MAX(recall->newest_forgotten_ns, recall->newest_older_ns);
	recall->newest_older_ns = recall->newest_ns;
}

bool recall_note(struct recall *recall, struct trace_id id, int64_t start_ns)
{
	if (!recall->recent || recall->recent_count >= SLOTS / 2)
		turn_over(recall);
	recall->newest_ns = MAX(recall->newest_ns, start_ns);

	uint64_t hash = hash_pair(id.high, id.low);
	uint32_t fingerprint = (uint32_t)(hash >> 32) | 1;
	uint32_t *slot = find(recall->recent, hash, fingerprint);
	if (*slot)
		return true;
	*slot = fingerprint;
	recall->recent_count++;
	return recall->older && *find(recall->older, hash, fingerprint);
}

void recall_free(struct recall *recall)
{
	free(recall->recent);
	free(recall->older);
}
