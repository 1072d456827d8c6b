/* Unwinds a thread's stack by its call frame information, and else by frame pointers. */
#pragma once

#include "inject/expression.h"
#include "inject/target.h"
#include "wire/landmarks.h"

#define UNWIND_DEPTH_MAX 256
#define SNAPSHOT_BYTES (64 << 10)

/* A thread at one moment, which can be unwound after it has gone on. */
struct snapshot {
	struct frame_registers registers;
	uint64_t start;
	size_t length;
	uint8_t bytes[SNAPSHOT_BYTES];
};

struct unwound {
	uint64_t addresses[UNWIND_DEPTH_MAX];       /* where it is, then return addresses */
	uint64_t signal_contexts[UNWIND_DEPTH_MAX]; /* of a signal frame, its ucontext_t; else 0 */
	size_t depth;
	bool is_complete; /* down to the thread's first function, with no guess on the way */
};

void snapshot_of_stopped(struct snapshot *snapshot, const struct target *target,
                         const struct registers *registers);
/* /proc tells only two registers of a sleeping thread, which is often enough. */
void snapshot_of_sleeping(struct snapshot *snapshot, const struct target *target,
                          const struct system_call *call);
void snapshot_of_landmark(struct snapshot *snapshot, const struct wire_landmark *landmark);

void unwind_snapshot(struct target *target, const struct snapshot *snapshot, struct unwound *out);
/* `copy` is of the stack from `start` on. */
void unwind_copy(struct target *target, struct frame_registers registers, uint64_t start,
                 struct slice copy, struct unwound *out);
void unwind_stopped(struct target *target, const struct registers *registers, struct unwound *out);

bool unwind_is_agent(const struct mapped_module *mapped);
