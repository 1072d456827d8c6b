/* One thing that the kernel did with a thread, be it seen by eBPF or read from a recording. */
#pragma once

#include "base/symbol.h"

struct task {
	int32_t pid, tid;          /* the pid is 0 if unknown; the tid is 0 for an idle processor */
	int32_t inner_tid;         /* in its own PID namespace; 0 if that is the same, or unknown */
	bool is_followed;          /* all its events are there; else it is only named in others' */
	bool is_traced;            /* of the application; a recording of a host does not tell */
	const struct symbol *name; /* may be NULL */
};

/* The kinds of event that are recorded. Without scheduling, no state is known. */
enum kernel_source {
	SOURCE_SCHEDULING = 1 << 0,
	SOURCE_SYSTEM_CALLS = 1 << 1,
	SOURCE_BLOCK_IO = 1 << 2,
	SOURCE_PAGE_FAULTS = 1 << 3,
};

enum kernel_event_type {
	KERNEL_SWITCH,    /* `task` leaves the processor to `other` */
	KERNEL_WAKE,      /* `task` is woken; by `other`, if the waker is a thread */
	KERNEL_CALL,      /* it enters a system call */
	KERNEL_RETURN,    /* and leaves it, with `amount` as the result */
	KERNEL_FAULT,     /* a page fault in its own code begins */
	KERNEL_FAULT_END, /* and ends, having added `amount` bytes; a source may not know */
	KERNEL_DISK,      /* it asks `device` for `amount` bytes at `offset` */
};

/* How a thread leaves its processor, or what it is woken from. */
enum rest {
	REST_UNKNOWN,
	REST_RUNNABLE,
	REST_INTERRUPTIBLE,
	REST_UNINTERRUPTIBLE,
	REST_STOPPED,
	REST_DEAD,
};

/* A wake-up from an interrupt is not the doing of the thread that it happened to interrupt. */
enum waker {
	WAKER_UNKNOWN,
	WAKER_THREAD,
	WAKER_TIMER,
	WAKER_NETWORK,
	WAKER_DISK,
	WAKER_INTERRUPT, /* of any other kind */
};

struct kernel_event {
	enum kernel_event_type type;
	int64_t time_ns; /* on the clock of the spans */
	uint32_t cpu;
	struct task task, other;
	/* Its name, as "pread64". In a switch or a wake, the one that `task` is in; NULL if that is
	 * none or unknown, and then earlier events decide. */
	const struct symbol *system_call;

	/* In a switch or a wake, of `task`. A source leaves zero what it does not know. */
	enum rest rest;
	enum waker waker;
	bool is_in_fault, is_in_io_wait, is_throttled;
	bool is_signalled; /* by the thread that wakes it */
	int64_t cpu_clock_ns;

	bool is_write;
	uint32_t device;
	int64_t amount, offset;
};
