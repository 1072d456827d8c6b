/* What a thread was doing, as the kernel saw it.
 *
 * A span with SPAN_KERNEL is a stretch of its parent's own time in one such state. Those of one
 * parent follow each other without overlap, and what they leave uncovered is unknown. The children
 * of one are what the thread that it waited for did meanwhile. */
#pragma once

#include "trace/span.h"

enum wait_kind {
	WAIT_UNKNOWN,
	WAIT_CPU,      /* no wait: it ran */
	WAIT_RUNQUEUE, /* for a processor */
	WAIT_LOCK,     /* for another thread */
	WAIT_DISK,
	WAIT_NETWORK, /* for a socket or a pipe */
	WAIT_SLEEP,
	WAIT_PAGE_FAULT,
	WAIT_THROTTLED, /* by its cgroup's CPU limit */
	WAIT_KIND_COUNT,
};

/* Attributes of a kernel span. Only the first is always there. */
#define WAIT_KEY SYMBOL("pythia.wait")
#define SYSTEM_CALL_KEY SYMBOL("system_call")
#define BLOCKER_NAME_KEY SYMBOL("blocked_by.name")
#define BLOCKER_PID_KEY SYMBOL("blocked_by.pid")
#define BLOCKER_TID_KEY SYMBOL("blocked_by.tid")
#define BLOCKER_TRACE_KEY SYMBOL("blocked_by.trace_id")
#define BLOCKER_TRACED_KEY SYMBOL("blocked_by.traced")
#define BLOCKER_WAIT_KEY SYMBOL("blocked_by.wait")
#define DISK_READS_KEY SYMBOL("disk.reads")
#define DISK_WRITES_KEY SYMBOL("disk.writes")
#define DISK_BYTES_KEY SYMBOL("disk.bytes")
#define DISK_SEEKS_KEY SYMBOL("disk.seeks")           /* requests that follow no other on disk */
#define DISK_SEEK_BYTES_KEY SYMBOL("disk.seek_bytes") /* the sum of their distances */

#define HYPERVISOR_NAME "the hypervisor" /* as a blocker, which has no ids */

const char *wait_name(enum wait_kind wait); /* NULL for WAIT_UNKNOWN */
enum wait_kind wait_named(struct slice name);
enum wait_kind span_wait(const struct span *span); /* of a kernel span */

/* Integer attributes of any other span: what its thread used between its start and its end. */
enum span_metric {
	METRIC_CPU_US,
	METRIC_RUNQUEUE_US,
	METRIC_PAGE_FAULTS,
	METRIC_MEMORY_GROWTH, /* in bytes */
	METRIC_BYTES_READ,
	METRIC_BYTES_WRITTEN,
	METRIC_COUNT,
};

const struct symbol *metric_key(enum span_metric metric);
enum span_metric metric_of(const struct symbol *key); /* METRIC_COUNT for any other key */
