/* Invariants that several targets assert. */
#pragma once

#include "fleet/protocol/codec.h"
#include "fuzz/target.h"
#include "trace/trace_set.h"

/* Of an assembled set, before and after skew correction; and of its critical paths. */
void check_traces(struct trace_set *set);
void check_json(struct buffer *text); /* one value on each line */
/* What is encoded of the message decodes to one that is encoded the same. */
void check_round_trip(const struct layout *layout, const void *message);
