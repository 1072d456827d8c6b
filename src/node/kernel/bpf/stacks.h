/* SPDX-License-Identifier: Apache-2.0 OR MIT OR GPL-2.0-only */

/* For --no-inject: copies of a thread's registers and of the top of its stack. The thread makes
 * them itself, while it is in the kernel anyway, so nobody stops it. */
#pragma once

#include "family.h"
#include "roles.h"

#define RED_ZONE_BYTES 128
#define CHUNK_BYTES 1024 /* so that none lies in two pages */
#define TASK_DEAD 0x80
#define IP_IN_TICK 16       /* among the interrupted registers */
#define DENSE_FAULT_NS 6000 /* from one to the next */
#define FAULTS_MEMORY_NS 50000000ULL

/* Between copies, on average, of threads that were not seen to serve. */
#define HELPER_PAUSE_NS 5000000ULL    /* others of its process were, and may hand it work */
#define STRANGER_PAUSE_NS 50000000ULL /* it matters only if it is stuck */
#define BURST_NS 50000000ULL

/* One for each occasion, as a tick may interrupt another. */
struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, TAP_OCCASION_COUNT);
	__type(key, __u32);
	__type(value, struct tap_stack);
} scratch SEC(".maps");

static __always_inline bool may_copy(struct thread *thread, __u64 pause_ns)
{
	__u64 now_ns = bpf_ktime_get_ns();
	if (now_ns < thread->next_copy_ns)
		return false;
	if (thread->next_copy_ns < now_ns - BURST_NS)
		thread->next_copy_ns = now_ns - BURST_NS;
	thread->next_copy_ns += pause_ns;
	return true;
}

static __always_inline void copy_registers(__u64 *out, struct pt_regs *from)
{
	*out++ = from->ax, *out++ = from->dx, *out++ = from->cx, *out++ = from->bx;
	*out++ = from->si, *out++ = from->di, *out++ = from->bp, *out++ = from->sp;
	*out++ = from->r8, *out++ = from->r9, *out++ = from->r10, *out++ = from->r11;
	*out++ = from->r12, *out++ = from->r13, *out++ = from->r14, *out++ = from->r15;
	*out = from->ip;
}

/* Up to the first page that is not there; none is brought in. Returns the length. */
static __always_inline __u32 copy_top(struct tap_stack *out, __u64 sp)
{
	char byte;
	out->start = (sp - RED_ZONE_BYTES) & -CHUNK_BYTES;
	if (bpf_probe_read_user(&byte, 1, (void *)out->start))
		out->start += CHUNK_BYTES;
	__u32 length = 0;
	while (length < TAP_STACK_BYTES &&
	       !bpf_probe_read_user(out->bytes + length, CHUNK_BYTES, (char *)out->start + length))
		length += CHUNK_BYTES;
	return length;
}

/* Of the current thread. */
static __always_inline void copy_stack(struct tap_processor *processor, struct task_struct *task,
                                       __u32 occasion, bool is_in_fault)
{
	struct tap_stack *out = bpf_map_lookup_elem(&scratch, &occasion);
	__u32 *lost = lost_count();
	if (!out || !lost)
		return;
	struct pt_regs *registers = (struct pt_regs *)bpf_task_pt_regs(task);
	out->message = (struct tap_message){
		.time_ns = bpf_ktime_get_ns(),
		.losses = *lost,
		.type = TAP_STACK,
		.system_call = (__s16)system_call_in(registers),
		.task = identify(task, true),
	};
	out->occasion = occasion;
	out->is_in_fault = is_in_fault;
	out->sleeps = task->nvcsw;
	copy_registers(out->registers, registers);
	__u32 length = copy_top(out, registers->sp);
	out->length = length;
	processor->messages[TAP_STACKS]++;
	processor->stack_bytes += length;
	if (bpf_ringbuf_output(&ring, out, offsetof(struct tap_stack, bytes) + length,
	                       BPF_RB_NO_WAKEUP))
		__sync_fetch_and_add(lost, 1);
}

/* Whether it waits for its next request. */
static __always_inline bool is_idle(const struct thread *thread, struct pt_regs *registers)
{
	switch (role_of(system_call_in(registers), registers)) {
	case ROLE_WAIT:
	case ROLE_ACCEPT:
		return true;
	case ROLE_POLL:
		return !thread->owes;
	case ROLE_RECEIVE:
		return (int)registers->di + 1 == thread->client_fd;
	default:
		return false;
	}
}

static __always_inline void copy_stack_of_leaver(struct tap_processor *processor,
                                                 struct task_struct *task, bool is_preempted)
{
	__u32 *process_serves = has_served(task);
	if (!process_serves || !*process_serves || (!is_preempted && task->__state & TASK_DEAD))
		return;
	struct thread *thread = thread_of(task);
	if (thread && !is_idle(thread, (struct pt_regs *)bpf_task_pt_regs(task)) &&
	    (thread->serves || may_copy(thread, HELPER_PAUSE_NS)))
		copy_stack(processor, task, TAP_ON_LEAVING, false);
}

/* No tick comes on the way into a fault or out of it, so one among dense faults counts as well. */
static __always_inline bool has_dense_faults(struct thread *thread, struct task_struct *task)
{
	__u64 now_ns = bpf_ktime_get_ns(), faults = task->min_flt;
	bool are_dense = now_ns - thread->ticked_ns < FAULTS_MEMORY_NS &&
	                 (faults - thread->faults) * DENSE_FAULT_NS >= settings.tick_ns;
	thread->ticked_ns = now_ns;
	thread->faults = faults;
	return are_dense;
}

SEC("perf_event")
int stacks_tick(__s64 *interrupted)
{
	struct tap_processor *processor = count_run(TAP_STACKS);
	struct task_struct *task = bpf_get_current_task_btf();
	__u32 *process_serves = has_served(task);
	if (!processor || !process_serves)
		return 0;
	struct thread *thread = thread_of(task);
	if (!thread || (!*process_serves && !may_copy(thread, STRANGER_PAUSE_NS)))
		return 0;
	/* In the kernel, with this tick as its only interrupt. */
	bool is_in_kernel = interrupted[IP_IN_TICK] < 0 && !(processor->interrupts >> 8);
	bool is_in_fault = (has_dense_faults(thread, task) || is_in_kernel) &&
	                   system_call_in((struct pt_regs *)bpf_task_pt_regs(task)) < 0;
	copy_stack(processor, task, TAP_ON_TICK, is_in_fault);
	return 0;
}
