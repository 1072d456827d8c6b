/* SPDX-License-Identifier: Apache-2.0 OR MIT OR GPL-2.0-only */

/* The maps of all eBPF programs, and how they send a message. */
#pragma once

#include <linux/bpf.h>

#include <bpf/bpf_core_read.h>
#include <bpf/bpf_helpers.h>
#include <bpf/bpf_tracing.h>

#include "kernel_types.h"
#include "messages.h"

#define NAMESPACE_DEPTH_MAX 8
#define PAGE_BYTES 4096

const volatile struct tap_settings settings;

/* On a process's first thread. An entry goes when its process does, so a reused id is no danger. */
struct {
	__uint(type, BPF_MAP_TYPE_TASK_STORAGE);
	__uint(map_flags, BPF_F_NO_PREALLOC);
	__type(key, int);
	__type(value, __u32); /* whether it was seen to serve a request */
} followed SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, struct tap_processor);
} processors SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, __u32);
} losses SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
} ring SEC(".maps");

static __always_inline struct tap_processor *count_run(enum tap_source source)
{
	__u32 key = 0;
	struct tap_processor *processor = bpf_map_lookup_elem(&processors, &key);
	if (processor && bpf_get_current_pid_tgid() >> 32 != settings.node_pid)
		processor->runs[source]++;
	return processor;
}

static __always_inline bool is_followed(struct task_struct *task)
{
	return task->pid && bpf_task_storage_get(&followed, task->group_leader, 0, 0);
}

static __always_inline struct upid *upid_at(struct pid *pid, unsigned level)
{
	return (struct upid *)((char *)&pid->numbers[0] + level * bpf_core_type_size(struct upid));
}

/* 0 for a thread that the node's namespace cannot see. */
static __always_inline __u32 visible_id(struct pid *pid)
{
	unsigned depth = BPF_CORE_READ(pid, level);
	for (unsigned level = 1; level <= NAMESPACE_DEPTH_MAX && level <= depth; level++) {
		struct upid *upid = upid_at(pid, level);
		if (BPF_CORE_READ(upid, ns, ns.inum) == settings.pid_namespace)
			return BPF_CORE_READ(upid, nr);
	}
	return 0;
}

static __always_inline struct tap_task identify(struct task_struct *task, bool follows)
{
	struct tap_task identity = { task->tgid, task->pid, .is_followed = follows };
	struct pid *pid = task->thread_pid;
	if (settings.pid_namespace) {
		identity.pid = visible_id(task->group_leader->thread_pid);
		identity.tid = visible_id(pid);
	}
	if (follows && pid->level) {
		struct upid *innermost =
			upid_at((void *)BPF_CORE_READ(task, thread_pid), pid->level);
		identity.inner_tid = BPF_CORE_READ(innermost, nr);
	}
	return identity;
}

static __always_inline __u32 *lost_count(void)
{
	__u32 key = 0;
	return bpf_map_lookup_elem(&losses, &key);
}

/* NULL, and counted, if the ring is full. */
static __always_inline void *begin(struct tap_processor *processor, enum tap_source source,
                                   __u64 size, enum tap_type type, struct tap_task task)
{
	__u32 *lost = lost_count();
	if (!lost)
		return NULL;
	struct tap_message *message = bpf_ringbuf_reserve(&ring, size, 0);
	if (!message) {
		__sync_fetch_and_add(lost, 1);
		return NULL;
	}
	processor->messages[source]++;
	*message = (struct tap_message){
		.time_ns = bpf_ktime_get_ns(),
		.losses = *lost,
		.type = type,
		.system_call = -1,
		.task = task,
	};
	return message;
}

/* The node polls. Waking it from within the scheduler would make more events. */
static __always_inline void send(void *message)
{
	bpf_ringbuf_submit(message, BPF_RB_NO_WAKEUP);
}

static __always_inline long system_call_in(struct pt_regs *registers)
{
	if (bpf_core_field_exists(registers->orig_ax))
		return (long)registers->orig_ax;
	return bpf_core_field_exists(registers->syscallno) ? registers->syscallno : -1;
}

static __always_inline void *begin_own(struct tap_processor *processor, enum tap_source source,
                                       __u64 size, enum tap_type type)
{
	struct task_struct *task = bpf_get_current_task_btf();
	if (!processor || !is_followed(task))
		return NULL;
	return begin(processor, source, size, type, identify(task, true));
}
