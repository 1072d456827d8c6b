/* SPDX-License-Identifier: Apache-2.0 OR MIT OR GPL-2.0-only */

/* For --no-inject: the processes and threads that followed ones start, and what is known of each
 * thread. These programs stay attached between windows. */
#pragma once

#include "common.h"

struct thread {
	__u64 next_copy_ns;      /* see may_copy() */
	__u64 ticked_ns, faults; /* at its last tick */
	__s32 client_fd;         /* that its last request came by, plus one */
	bool serves;             /* it has read a request or sent a reply */
	bool owes;               /* and the former was the later */
};

struct {
	__uint(type, BPF_MAP_TYPE_TASK_STORAGE);
	__uint(map_flags, BPF_F_NO_PREALLOC);
	__type(key, int);
	__type(value, struct thread);
} threads SEC(".maps");

static __always_inline struct thread *thread_of(struct task_struct *task)
{
	return bpf_task_storage_get(&threads, task, 0, BPF_LOCAL_STORAGE_GET_F_CREATE);
}

/* NULL if its process is not followed. */
static __always_inline __u32 *has_served(struct task_struct *task)
{
	return bpf_task_storage_get(&followed, task->group_leader, 0, 0);
}

/* It is attached first, or a child could be seen to start and not to change its program. */
SEC("tp_btf/sched_process_exec")
int family_exec(void *context)
{
	struct tap_message *out =
		begin_own(count_run(TAP_FAMILY), TAP_FAMILY, sizeof(*out), TAP_EXEC);
	if (out)
		send(out);
	return 0;
}

SEC("tp_btf/sched_process_fork")
int BPF_PROG(family_fork, struct task_struct *parent, struct task_struct *child)
{
	struct tap_processor *processor = count_run(TAP_FAMILY);
	__u32 *inherited = has_served(parent);
	if (!inherited || child->pid != child->tgid)
		return 0;
	__u32 *own = bpf_task_storage_get(&followed, child, 0, BPF_LOCAL_STORAGE_GET_F_CREATE);
	if (own)
		*own = *inherited;
	struct tap_message *out = begin_own(processor, TAP_FAMILY, sizeof(*out), TAP_FORK);
	if (!out)
		return 0;
	out->amount = identify(child, true).pid;
	send(out);
	return 0;
}
