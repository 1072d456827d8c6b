/* What /proc says of a process and its threads. Reading it disturbs none of them. */
#pragma once

#include <sys/types.h>

#include "base/buffer.h"
#include "base/clock.h"
#include "base/vec.h"

typedef VEC(pid_t) tid_list;

struct proc_stat {
	char state; /* 'R', 'S', 'D', 'T', 'Z'... */
	pid_t parent;
	uint64_t flags, start_time; /* the kernel's PF_ bits; in clock ticks since boot */
	uint64_t page_faults, user_ticks, kernel_ticks;
	size_t thread_count;
	uint64_t code_start, heap_start;
};

/* Where a thread sleeps. */
struct system_call {
	long number; /* -1 if in none */
	uint64_t arguments[6];
	uint64_t sp, pc;
};

int proc_open(pid_t pid, pid_t tid, const char *name, int flags);          /* or a negative errno */
int proc_read(pid_t pid, pid_t tid, const char *name, struct buffer *out); /* replaces its text */
/* The number after `label` in a file such as "status"; else `otherwise`. */
uint64_t proc_number(pid_t pid, pid_t tid, const char *name, const char *label, uint64_t otherwise);
int proc_stat(pid_t pid, pid_t tid, struct proc_stat *out);
bool proc_system_call(pid_t pid, pid_t tid, struct system_call *out); /* false if it is running */
bool proc_is_alive(pid_t pid, pid_t tid);                             /* a zombie is not */
/* The leader, unless that has ended before the others; 0 if all have. */
pid_t proc_living_thread(pid_t pid);
void proc_threads(pid_t pid, tid_list *out);             /* replaces its items */
void proc_processes(tid_list *out);                      /* the same */
void proc_children(pid_t pid, pid_t tid, tid_list *out); /* the same; of that thread alone */
bool proc_share_memory(pid_t a, pid_t b);
uint64_t proc_caught_signals(pid_t pid, pid_t tid); /* bit 0 is signal 1; in doubt, all */
/* How far the main thread's stack may grow. */
uint64_t proc_stack_limit(pid_t pid);
