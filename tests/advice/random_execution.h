/* Random requests, each both as the steps that its strands take and as the trace that they leave.
 * A branch may be joined in any span of the strand that forked it, or never.
 *
 * Their spans are named A, B, C and L, and an L has no children. They may have the attributes x and
 * y (mostly small numbers), s (mostly text) and big (any integer). */
#pragma once

#include "dice.h"
#include "rig.h"
#include "trace/trace_set.h"

#define STRANDS_MAX 8

enum move_kind {
	MOVE_BEGIN,
	MOVE_END,
	MOVE_FORK,
	MOVE_JOIN,
	MOVE_CALL, /* of another process */
	MOVE_REPLY,
};

struct move {
	enum move_kind kind;
	size_t strand;
	size_t other; /* the span that begins or ends; else the strand that starts or is taken back
	               */
};

/* A zeroed one is empty and ready. */
struct random_execution {
	VEC(struct move) moves;
	struct span_batch batch;
};

void random_execution_make(struct random_execution *execution, struct dice *dice, uint64_t trace);
void random_execution_play(const struct random_execution *execution, struct rig *rig);
void random_execution_describe(const struct random_execution *execution, struct buffer *out);
void random_execution_free(struct random_execution *execution);
