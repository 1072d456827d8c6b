/* The words of a tally are a run of records, which are only ever added. A record's place is the
 * index of its first word, and 0 is none. Every link leads to an earlier place, so no walk can go
 * round. */
#pragma once

#include "advice/bytes.h"
#include "advice/subtotal.h"
#include "advice/tally.h"

enum record_type {
	RECORD_GROUP = 1,
	RECORD_OVERFLOW, /* a group without keys, for the tuples that found no room */
	RECORD_BUCKET,
	RECORD_TEXT,
};

struct __attribute__((may_alias)) record_head {
	uint16_t next; /* in its chain */
	uint8_t type;  /* enum record_type */
	uint8_t slot;
	uint32_t words; /* of the whole record */
};

/* One aggregate of a group. */
struct __attribute__((may_alias)) tally_cell {
	uint64_t count;
	union {
		struct subtotal_sum sum;
		struct {
			uint32_t type, length; /* as in a datum */
			uint64_t bits;
			uint64_t text; /* a place; it is reused while the text fits */
		} extreme;
		uint64_t last_bucket;
	};
};

/* After the cells, each key is a word for its type and length, and then its bits or its text. */
struct __attribute__((may_alias)) tally_group {
	struct record_head head;
	uint64_t query;
	uint64_t tuples;
	struct tally_cell cells[];
};

struct __attribute__((may_alias)) tally_bucket {
	struct record_head head;
	uint16_t cell;     /* a place */
	uint16_t previous; /* of the same cell */
	int32_t bucket;
	uint64_t count;
};

#define WORDS_OF(type) ((uint32_t)(sizeof(type) / sizeof(uint64_t)))

HOT_INLINE uint32_t words_for_bytes(uint32_t length)
{
	return ((uint64_t)length + 7) / 8;
}

HOT_INLINE uint32_t group_words_before_keys(uint32_t cell_count)
{
	return WORDS_OF(struct tally_group) + cell_count * WORDS_OF(struct tally_cell);
}

HOT_INLINE bool tally_has_words(uint64_t place, uint64_t words)
{
	return place && place < TALLY_WORDS && words <= TALLY_WORDS - place;
}
