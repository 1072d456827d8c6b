/* What the eBPF programs and the node share. Ids are those of the node's PID namespace. */
#pragma once

#include <linux/types.h>

#define TASK_NAME_BYTES 16

/* Set before loading, so that the verifier drops the code that they rule out. */
struct tap_settings {
	__u32 pid_namespace; /* its inode; 0 for the host's own */
	__u32 node_pid;      /* in the host's namespace; or no id at all */
};

enum tap_source {
	TAP_SCHEDULING,
	TAP_SYSTEM_CALLS,
	TAP_BLOCK_IO,
	TAP_PAGE_FAULTS,
	TAP_SOURCE_COUNT,
};

/* One for each processor. */
struct tap_processor {
	__u64 runs[TAP_SOURCE_COUNT];     /* of its programs, for any thread but the node's */
	__u64 messages[TAP_SOURCE_COUNT]; /* that they sent */
	__u32 interrupts; /* those that it is in, as a byte of enum tap_waker each */
	__u32 faulting_tid;
	__u64 faulted_bytes;
};

enum tap_type {
	TAP_SWITCH,
	TAP_WAKE,
	TAP_CALL,
	TAP_RETURN,
	TAP_FAULT,
	TAP_FAULT_END,
	TAP_DISK,
};

enum tap_waker {
	TAP_BY_THREAD,
	TAP_BY_TIMER,
	TAP_BY_NETWORK,
	TAP_BY_DISK,
	TAP_BY_INTERRUPT,
};

enum tap_flag {
	TAP_PREEMPTED = 1 << 0,
	TAP_IN_IO_WAIT = 1 << 1,
	TAP_THROTTLED = 1 << 2,
	TAP_OUTSIDE_CALL = 1 << 3, /* it entered the kernel by a fault or an interrupt */
	TAP_WRITE = 1 << 4,
};

struct tap_task {
	__u32 pid, tid, inner_tid;
	__u32 is_followed;
};

struct tap_message {
	__u64 time_ns;     /* of CLOCK_MONOTONIC */
	__u32 losses;      /* of all messages so far */
	__u8 type;         /* enum tap_type */
	__u8 flags;        /* enum tap_flag */
	__s16 system_call; /* or -1 */
	struct tap_task task;
	__s64 amount;
};

/* Of a switch or a wake. */
struct tap_scheduling {
	struct tap_message message;
	struct tap_task other;
	char name[TASK_NAME_BYTES], other_name[TASK_NAME_BYTES];
	__u32 state; /* the kernel's, of `task` */
	__u16 cpu;
	__u16 waker; /* enum tap_waker */
};

struct tap_disk {
	struct tap_message message;
	__u64 sector;
	__u32 device;
};
