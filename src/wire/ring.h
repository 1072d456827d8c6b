/* A ring of records, with one writing thread and one reader, the node.
 *
 * `head` and `tail` count bytes since the ring was new. A record is never split: one that starts
 * near the end runs on into the slack, and the bytes that it stands for at the start stay unused.
 * Each side works from its own copy of its position, and masks it, so no content of the ring can
 * lead either outside it. */
#pragma once

#include "wire/pulse.h"
#include "wire/record.h"

#define WIRE_RING_BYTES ((size_t)512 * 1024)
#define WIRE_CACHE_LINE 64
#define WIRE_PREFETCH_BYTES 1024

/* For every word that two processes share. */
#define wire_load(pointer) __atomic_load_n(pointer, __ATOMIC_ACQUIRE)
#define wire_store(pointer, value) __atomic_store_n(pointer, value, __ATOMIC_RELEASE)
#define wire_add(pointer, amount) __atomic_fetch_add(pointer, amount, __ATOMIC_ACQ_REL)

/* Sets a word that is still zero. Returns whether this call did. */
static inline bool wire_claim(uint32_t *word, uint32_t value)
{
	return !wire_load(word) && __sync_bool_compare_and_swap(word, 0, value);
}

/* Which flow of the agent a thread is in. The node reads it to tell whether the thread gets on. */
struct wire_origin {
	uint64_t root;    /* its span in this process; or any number, if it is not recorded */
	int32_t fd;       /* one more than the descriptor that it came in by; or as below; or 0 */
	uint16_t type;    /* the request's point, also with the SDK; or 0 */
	uint16_t replies; /* sent so far */
};

enum {
	FLOW_OF_FUNCTION = -1, /* a call of a function that the engineer has named */
	FLOW_OF_TASK = -2,     /* a thread or process that another flow has started */
	FLOW_OF_NEXT_REQUEST = -3,
};

struct wire_ring {
	_Alignas(WIRE_CACHE_LINE) uint64_t head; /* written by the thread */
	uint64_t position; /* the address of its trace id, in its process: zero outside a request */
	uint64_t origin;   /* the address of its struct wire_origin */
	uint32_t tid;      /* in its own PID namespace */
	_Alignas(WIRE_CACHE_LINE) struct wire_pulse pulse; /* by the thread too */
	_Alignas(WIRE_CACHE_LINE) uint64_t tail;           /* written by the node */
	_Alignas(WIRE_CACHE_LINE) uint64_t words[(WIRE_RING_BYTES + WIRE_RECORD_MAX) / 8];
};

struct wire_writer {
	struct wire_ring *ring;
	uint64_t head;
	uint64_t limit; /* a record may start before this */
};

static inline void *wire_ring_at(struct wire_ring *ring, uint64_t position)
{
	return &ring->words[position % WIRE_RING_BYTES / 8];
}

static inline struct wire_writer wire_writer_of(struct wire_ring *ring)
{
	uint64_t head = wire_load(&ring->head);
	return (struct wire_writer){ .ring = ring, .head = head, .limit = head };
}

/* For a record of any size. A zeroed writer has none. */
static inline bool wire_has_room(const struct wire_writer *writer)
{
	return writer->head < writer->limit;
}

/* Looks at how far the node has read, and takes at most `max_bytes` of the room left. */
static inline bool wire_find_room(struct wire_writer *writer, size_t max_bytes)
{
	uint64_t limit = wire_load(&writer->ring->tail) + WIRE_RING_BYTES - WIRE_RECORD_MAX;
	writer->limit = limit < writer->head + max_bytes ? limit : writer->head + max_bytes;
	return wire_has_room(writer);
}

/* Given room. The node's core had these cache lines last, so they are asked for ahead of time. */
static inline struct wire_record *wire_start(struct wire_writer *writer, uint64_t header_bits)
{
	struct wire_record *record = wire_ring_at(writer->ring, writer->head);
	__builtin_prefetch((char *)record + WIRE_PREFETCH_BYTES, 1);
	record->header_bits = header_bits;
	return record;
}

static inline void wire_commit(struct wire_writer *writer, size_t size)
{
	writer->head += size;
	wire_store(&writer->ring->head, writer->head);
}
