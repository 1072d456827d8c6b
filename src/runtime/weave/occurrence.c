#include "runtime/weave/occurrence.h"

#include "runtime/mapping.h"
#include "runtime/weave/weaver.h"

#define POOL_BYTES (OCCURRENCES_MAX * sizeof(struct occurrence))

struct occurrence *occurrences;
static uint64_t taken[OCCURRENCES_MAX / 64];

bool occurrences_prepare(void)
{
	if (wire_load(&occurrences))
		return true;
	struct occurrence *pool = mapping_sparse(POOL_BYTES);
	if (pool && !__sync_bool_compare_and_swap(&occurrences, NULL, pool))
		munmap(pool, POOL_BYTES);
	return pool != NULL;
}

/* Makes all earlier ids of this one void. */
static occurrence_id renew(uint64_t index)
{
	return ++occurrences[index].generation * OCCURRENCES_MAX + index;
}

__attribute__((noinline)) static occurrence_id take_from_pool(void)
{
	for (uint64_t word = 0; word < OCCURRENCES_MAX / 64; word++) {
		for (uint64_t bits = wire_load(&taken[word]); ~bits;) {
			uint64_t bit = ~bits & (bits + 1);
			bits = __atomic_fetch_or(&taken[word], bit, __ATOMIC_ACQ_REL);
			if (!(bits & bit))
				return renew(word * 64 + __builtin_ctzll(bit));
		}
	}
	static uint64_t next_victim;
	return renew(wire_add(&next_victim, 1) % OCCURRENCES_MAX);
}

occurrence_id occurrence_take(struct weaver *weaver)
{
	while (LIKELY(weaver->spare_count)) {
		occurrence_id id = weaver->spares[--weaver->spare_count];
		if (LIKELY(occurrence_find(id)))
			return id;
	}
	return take_from_pool();
}

void occurrence_release(struct weaver *weaver, occurrence_id id)
{
	uint64_t index = id % OCCURRENCES_MAX;
	occurrence_id spare = renew(index);
	if (LIKELY(weaver && weaver->spare_count < SPARE_OCCURRENCES))
		weaver->spares[weaver->spare_count++] = spare;
	else
		__atomic_fetch_and(&taken[index / 64], ~(UINT64_C(1) << index % 64),
		                   __ATOMIC_RELEASE);
}
