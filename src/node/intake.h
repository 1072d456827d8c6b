/* The way from the rings to the assembler, a round at a time. One thread uses it at a time. */
#pragma once

#include "assemble/assembler.h"
#include "node/measuring.h"
#include "node/roster.h"
#include "node/timebase.h"

struct ring_reader {
	uint64_t tail;   /* our own copy */
	uint32_t thread; /* the one that wrote what lies there; 0 if unknown */
};

struct intake {
	struct region region;
	struct timebase timebase;
	struct catalog catalog;
	struct roster roster;
	struct measuring measuring;
	struct assembler *assembler;
	struct ring_reader readers[WIRE_RINGS];
	int64_t polled_ns;
	double span_cost_ns;
	uint64_t records;   /* spans and values */
	uint64_t garbled;   /* times that a ring made no sense */
	int64_t garbled_ns; /* the last of them */
};

/* Of a zeroed one, which must then stay in place. */
int intake_open(struct intake *intake, enum wire_clock clock, struct error *err);
void intake_close(struct intake *intake); /* accepts one that failed to open */

/* Drains every ring and renews the lease. Returns the most bytes that one ring held. */
size_t intake_round(struct intake *intake);

/* The last round: ends the lease, and concludes every request. */
void intake_finish(struct intake *intake);

/* `saw_sockets` if requests were looked for in some process's I/O. */
void intake_warn(const struct intake *intake, bool saw_sockets, struct warnings *warnings);
