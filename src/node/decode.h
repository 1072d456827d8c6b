/* From a record, which may hold anything, to an event that the assembler can rely on. */
#pragma once

#include "assemble/event.h"
#include "node/measuring.h"
#include "node/roster.h"
#include "node/timebase.h"

/* A private copy of a record, which no process can change after it has been checked. */
union record_copy {
	struct wire_record record;
	char bytes[WIRE_RECORD_MAX];
};

struct decoder {
	struct roster *roster;
	const struct timebase *timebase;
	int64_t now_ns;
	const struct measuring *measuring;
};

/* Copies the record at `position`, of at most `available` bytes. Returns its size, or 0 if there is
 * no record. */
size_t record_copy(struct wire_ring *ring, uint64_t position, size_t available,
                   union record_copy *copy);

/* False if it makes no sense. A string stays in `copy`. */
bool record_decode(const struct decoder *decoder, const union record_copy *copy, struct event *out);

/* Whether it begins a span in which the request waits while its thread does other work. */
bool record_is_threadless(const struct wire_record *record);

/* The keys that a probe's values have until their meaning is known. */
const struct symbol *raw_value_key(enum wire_value value);
enum wire_value raw_value_of(const struct symbol *key); /* WIRE_VALUE_COUNT for any other key */
