/* What the node and its processes share about queries: the advice, and what it has counted. */
#pragma once

#include <string.h>

#include "advice/advice.h"
#include "wire/probes.h"
#include "wire/ring.h"

#define WIRE_ATTRIBUTES_MAX 64 /* that all queries name together */
#define WIRE_ADVISED_FUNCTIONS 4096
#define WIRE_FUNCTION_NAME_MAX 256
#define WIRE_PARAMETER_NAME_MAX 61
#define WIRE_HOST_NAME_MAX 256
#define WIRE_PARCEL_BYTES ((uint64_t)4 * 1024 * 1024)

struct wire_parameter {
	char name[WIRE_PARAMETER_NAME_MAX]; /* empty if it is unknown */
	uint8_t bytes;
	wire_flag is_signed;
	wire_flag is_hidden; /* advice sees no value, by its name or by its position */
};

/* A function of an unmodified program that some advice is for. */
struct wire_advised_function {
	uint64_t advice; /* a bit for each in the set */
	char name[WIRE_FUNCTION_NAME_MAX];
	struct wire_parameter values[WIRE_VALUE_RESULT + 1];
};

/* From ticks to Unix time. */
struct wire_timeline {
	uint64_t ticks;
	int64_t ns;
	int64_t ns_per_tick; /* times 2^32 */
};

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): it keeps writers apart */
struct wire_queries {
	/* Written by the node. A thread copies and verifies the set before it runs any of it. */
	uint32_t revision; /* 0 while there is no query; else new for each set */
	uint32_t timeline; /* which of the two is current */
	struct wire_timeline timelines[2];
	char host[WIRE_HOST_NAME_MAX];
	struct advice_set set;
	struct wire_advised_function functions[WIRE_ADVISED_FUNCTIONS];

	/* Counted up by processes. */
	_Alignas(WIRE_CACHE_LINE) uint64_t missed; /* occurrences at which no advice could run */
	uint64_t malformed;                        /* baggage headers */

	/* A ring of baggage that is on its way between unmodified programs or their threads. */
	_Alignas(WIRE_CACHE_LINE) uint64_t parcel_bytes_used;
	uint64_t parcels[(WIRE_PARCEL_BYTES + sizeof(struct baggage)) / 8];
};

/* The owner of a ring adds to one half, while the node empties the other. The node turns `half`
 * over, lets far more time pass than a store takes to arrive, and reads once it has seen
 * `is_writing` clear. So the thread needs no fence. */
struct wire_tallies {
	_Alignas(WIRE_CACHE_LINE) uint32_t half;
	uint32_t is_writing;
	struct tally halves[2];
};

static inline int64_t wire_timeline_ns(const struct wire_queries *queries, uint64_t ticks)
{
	const struct wire_timeline *line = &queries->timelines[wire_load(&queries->timeline) & 1];
	__int128 passed = (__int128)(int64_t)(ticks - line->ticks) * line->ns_per_tick;
	return (int64_t)((uint64_t)line->ns + (uint64_t)(passed >> 32));
}

/* A bit for each advice that runs at the point. The set need not be verified. */
static inline uint64_t wire_advice_for(const struct advice_set *set, const char *point)
{
	uint64_t found = 0;
	for (uint32_t i = 0; i < ADVICE_MAX && i < set->count; i++)
		found |= (uint64_t)advice_is_for(&set->items[i], point) << i;
	return found;
}

/* The same, for those that observe this attribute. */
static inline uint64_t wire_advice_observing(const struct advice_set *set, const char *attribute)
{
	uint64_t found = 0;
	size_t size = strlen(attribute) + 1;
	for (uint32_t i = 0; i < ADVICE_MAX && i < set->count; i++) {
		const struct advice *advice = &set->items[i];
		for (uint32_t j = 0; j < ADVICE_FIELDS_MAX && j < advice->field_count; j++) {
			struct advice_field field = advice->fields[j];
			bool observes = field.kind == FIELD_ATTRIBUTE &&
			                field.name + size <= ADVICE_NAMES_BYTES &&
			                memcmp(advice->names + field.name, attribute, size) == 0;
			found |= (uint64_t)observes << i;
		}
	}
	return found;
}
