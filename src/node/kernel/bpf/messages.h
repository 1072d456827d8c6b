/* What the eBPF programs and the node share. Ids are those of the node's PID namespace. */
#pragma once

#include <linux/types.h>
#include <stdbool.h>

#define TASK_NAME_BYTES 16

/* Set before loading, so that the verifier drops the code that they rule out. */
struct tap_settings {
	__u32 pid_namespace; /* its inode; 0 for the host's own */
	__u32 node_pid;      /* in the host's namespace; or no id at all */
	__u32 tick_ns;
	__u32 looks_inside; /* for --no-inject; else no program reads a process's memory */
};

enum tap_source {
	TAP_SCHEDULING,
	TAP_SYSTEM_CALLS,
	TAP_BLOCK_IO,
	TAP_PAGE_FAULTS,
	TAP_SOURCE_COUNT,
	/* The rest are no points, and are loaded only for --no-inject. */
	TAP_SOCKETS = TAP_SOURCE_COUNT, /* it sends the messages of TAP_SYSTEM_CALLS too */
	TAP_STACKS,
	TAP_FAMILY,
	TAP_OUTSIDE_SOURCE_COUNT,
};

/* One for each processor. */
struct tap_processor {
	__u64 runs[TAP_OUTSIDE_SOURCE_COUNT]; /* of its programs, for any thread but the node's */
	__u64 messages[TAP_OUTSIDE_SOURCE_COUNT]; /* that they sent */
	__u64 lookups, stack_bytes;               /* of sockets by descriptor; that were copied */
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

	/* Kinds of TAP_CALL. */
	TAP_RECEIVING, /* from the descriptor in `amount` */
	TAP_ACCEPTING,
	TAP_WAITING, /* for an event loop's next events */
	TAP_POLLING, /* several descriptors, which a loop or a library may do */
	TAP_SENDING, /* `amount` bytes; a struct tap_traffic, as is the next */
	TAP_CLOSING,
	/* Kinds of TAP_RETURN. */
	TAP_WAITED,
	TAP_RECEIVED, /* a struct tap_traffic, as is the next */
	TAP_CONNECTED,

	TAP_STACK,
	TAP_FORK, /* `task` has started the process in `amount` */
	TAP_EXEC,
};

static inline bool tap_is_call(enum tap_type type)
{
	return type == TAP_CALL || (type >= TAP_RECEIVING && type <= TAP_CLOSING);
}

static inline bool tap_is_return(enum tap_type type)
{
	return type == TAP_RETURN || (type >= TAP_WAITED && type <= TAP_CONNECTED);
}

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
	TAP_SIGNALLED = 1 << 5, /* the thread that wakes it is sending a signal */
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

enum tap_socket_kind {
	TAP_NO_SOCKET,
	TAP_ACCEPTED,
	TAP_DIALLED,
	TAP_DATAGRAM, /* that has no one peer */
};

struct tap_socket {
	__u64 inode;
	__u64 connection; /* the same at both of its ends */
	__u8 peer[32];    /* of a dialled one: its IPv6 address, or the end of its path */
	__u16 port;       /* the server's; 0 for a Unix socket */
	__u8 path_length;
	__u8 kind;            /* enum tap_socket_kind */
	__u32 queued_jiffies; /* since data last came */
};

#define TAP_PEEK_BYTES 16   /* of a reply */
#define TAP_HEAD_BYTES 1024 /* of a request */
#define TAP_SHORT_HEAD_BYTES 128

struct tap_traffic {
	struct tap_message message;
	struct tap_socket socket;
	__u64 goroutine; /* the register in which Go keeps that */
	__s32 fd;
	__u32 length;
	char bytes[];
};

enum tap_occasion {
	TAP_ON_TICK,
	TAP_ON_LEAVING, /* its processor */
	TAP_ON_CALLING, /* another server */
	TAP_OCCASION_COUNT,
};

#define TAP_REGISTER_COUNT 17
#define TAP_GOROUTINE_REGISTER 14
#define TAP_STACK_BYTES (20 << 10)

/* Only `length` of the bytes are sent. */
struct tap_stack {
	struct tap_message message;
	__u64 registers[TAP_REGISTER_COUNT]; /* as DWARF numbers them */
	__u64 start;
	__u64 sleeps; /* of the thread, so far */
	__u32 length;
	__u16 occasion; /* enum tap_occasion */
	__u16 is_in_fault;
	__u8 bytes[TAP_STACK_BYTES];
};
