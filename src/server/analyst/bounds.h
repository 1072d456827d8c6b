/* What the worker, the reporter and the API must agree on. */
#pragma once

#include "analysis/edges/grouping.h"
#include "base/units.h"
#include "store/requests.h"

/* No more of one trace is read. The row of a longer one has this as its count. */
#define TRACE_MAX_SPANS 100000

/* A clock may be wrong by a time zone. A start further ahead is absurd. */
#define PLAUSIBLY_AHEAD_NS (NS_PER_S * 24 * 3600)

/* After a service's name: the group of its request types beyond the cap. */
#define OVERFLOW_TYPE_SUFFIX " " OVERFLOW_GROUP_NAME

static inline bool request_row_is_cut(const struct request_row *row)
{
	return row->span_count >= TRACE_MAX_SPANS;
}
