/* Clock skew correction.
 *
 * A synchronous call must lie within its caller, which bounds the offset between their two clocks.
 * The tightest calls between a pair of hosts, over all traces, give that pair's offset. A pair
 * whose calls already fit is left alone, as are spans on one host. Where a span names no host, its
 * service stands for one. Each span keeps its correction in shift_ns. */
#pragma once

#include "base/vec.h"
#include "trace/trace.h"

struct clock_offset {
	const struct symbol *caller, *callee;
	int64_t offset_ns; /* added to the callee's times, to bring them onto the caller's clock */
	size_t call_count;
	/* For event logs alone, where the calls are messages and the offset is that of mid-log. */
	int64_t error_ns; /* how far off it may be */
	double drift_ppm; /* how fast it grows */
};

/* What was done. A zeroed one is ready. */
struct skew {
	VEC(struct clock_offset) offsets; /* those that are not zero */
	uint64_t shifted_spans;
	int64_t largest_shift_ns;
};

void skew_correct(struct trace *traces, size_t count, struct skew *out);
void skew_add(struct skew *skew, const struct skew *other);
void skew_free(struct skew *skew);
