/* What a thread that is off its processor waits for, told from its system call. */
#pragma once

#include "assemble/kernel/kernel_event.h"
#include "trace/wait.h"

/* All that is known of a stretch in which a thread was blocked. */
struct blockage {
	const struct symbol *system_call; /* may be NULL */
	enum rest rest;
	enum waker waker;
	bool is_in_fault, is_in_io_wait, is_signalled;
};

enum wait_kind blockage_wait(struct blockage blockage);

/* METRIC_BYTES_READ or METRIC_BYTES_WRITTEN if its result counts those; else METRIC_COUNT. */
enum span_metric system_call_metric(const struct symbol *name);

/* By its number on this machine. NULL if there is none. */
const struct symbol *system_call_name(int64_t number);
