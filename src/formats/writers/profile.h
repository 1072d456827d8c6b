/* Time on the critical path, summed by calling context over many traces, each by its weight. */
#pragma once

#include "base/vec.h"
#include "trace/trace.h"

/* Formats spell out every stack in full, so without a limit a chain's size would be quadratic. What
 * lies deeper is summed in one further frame that says so. */
#define PROFILE_MAX_DEPTH 256

#define PROFILE_NO_CALLER UINT32_MAX

struct profile_context {
	uint32_t caller; /* an earlier context */
	uint32_t frame;
	uint32_t depth; /* 1 for a root */
	double own_ns;
};

struct profile {
	VEC(const char *) frames; /* "service:operation", with control characters spelled out */
	VEC(struct profile_context) contexts;
	struct arena arena;
};

struct profile profile_build(const struct trace *traces, size_t count);
void profile_free(struct profile *profile);
