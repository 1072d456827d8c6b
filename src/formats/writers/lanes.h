/* Lays spans out on a timeline, so that the slices of one lane nest like the calls of one thread.
 *
 * A span goes under its parent if it runs in the same process, fits inside, and follows the sibling
 * that went there before it. Any other span starts a stack, which takes a free lane of its process
 * for as long as it lasts. The layout borrows the traces. */
#pragma once

#include "base/vec.h"
#include "trace/trace.h"

struct lane_slice {
	const struct span *span;
	const struct lane_slice *parent; /* NULL for a root */
	int64_t start_ns, end_ns;        /* since the earliest span */
	uint32_t process;                /* an index into `processes` */
	uint32_t lane;                   /* unique across processes */
	int64_t filled_to_ns;            /* the end of the last child that went under it */
	bool starts_stack;
};

struct lane_process {
	const struct resource *resource;
	VEC(uint32_t) free_lanes;
};

struct lanes {
	struct lane_slice *slices; /* one for each span, in the order of the traces */
	size_t slice_count;
	VEC(struct lane_process) processes;
	uint32_t lane_count;
	int64_t origin_ns; /* the Unix time of the earliest span */
};

struct lanes lanes_lay_out(const struct trace *traces, size_t count);
void lanes_free(struct lanes *lanes);
