/* Joins the two notifications of a span, which may lie in any order and in different files. */
#pragma once

#include "base/map.h"
#include "formats/decode/decoder.h"

/* A zeroed one is ready. */
struct halves {
	VEC(struct span_half) waiting;
	struct map by_id; /* to an index into `waiting` */
	struct span_batch joined;
};

void halves_add(struct halves *halves, const struct span_half *half);
/* Adds all spans to the set, those with one half as unfinished or untimed, and frees the rest. */
void halves_finish(struct halves *halves, struct trace_set *set);
