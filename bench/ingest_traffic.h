/* OTLP protobuf for the ingest benchmark. A round is some requests of 10 spans, with five
 * attributes each and random ids, in one batch per service, so that every trace arrives in four
 * parts. One in eight misses a cache, which is the fault to be found.
 *
 * Encoding would cost as much as the server's decoding, so a round is made once, and gets new ids
 * and times whenever it is sent. */
#pragma once

#include "base/buffer.h"
#include "base/vec.h"

#define ROUND_SERVICES 4
#define SPANS_PER_TRACE 10

struct batch {
	struct buffer bytes;
	VEC(size_t) span_offsets;
};

struct round {
	struct batch batches[ROUND_SERVICES];
	int64_t start_ns;
};

/* Fills a zeroed round, whose requests start within `spread_ns`. `random` is a generator's state.
 */
void round_make(struct round *round, size_t trace_count, int64_t spread_ns, uint64_t *random);
void round_renew(struct round *round, int64_t start_ns, uint64_t *random);
void round_free(struct round *round);
