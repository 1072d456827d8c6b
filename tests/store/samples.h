/* Spans and rows for the tests of stores. */
#pragma once

#include "base/units.h"
#include "store/store.h"

#define EPOCH_NS (INT64_C(1700000000) * NS_PER_S)

struct trace_id sample_id(uint64_t trace);
/* Traces `first` to `first + count - 1`, a millisecond apart, with span ids from 1. */
void sample_traces(struct span_batch *batch, uint64_t first, size_t count, size_t spans_each);
/* Spans of trace 0, with every field, type and extreme that a source can give. */
void sample_oddities(struct span_batch *batch);
struct request_row sample_row(uint64_t trace);

void assert_same_span(const struct span *got, const struct span *want);
/* In any order. It sorts both. */
void assert_same_spans(struct span_batch *got, struct span_batch *want);
