/* SPDX-License-Identifier: Apache-2.0 OR MIT OR GPL-2.0-only */

/* The eBPF programs. They send only events of followed processes; another thread is merely named,
 * when it wakes one of theirs or has its processor. A program's name starts with its source's. */
#include "common.h"
#include "family.h"
#include "sockets.h"
#include "stacks.h"

/* The kernel lets only programs under a GPL-compatible licence read its memory. */
char program_license[] SEC("license") = "Dual MIT/GPL";

/* Scheduling. */

static __always_inline void describe_rest(struct tap_scheduling *out, struct task_struct *task)
{
	long number = system_call_in((struct pt_regs *)bpf_task_pt_regs(task));
	out->message.system_call = number < 0 ? -1 : (__s16)number;
	out->message.flags |= number < 0 ? TAP_OUTSIDE_CALL : 0;
	out->message.flags |= BPF_CORE_READ_BITFIELD(task, in_iowait) ? TAP_IN_IO_WAIT : 0;
	if (bpf_core_field_exists(task->se.cfs_rq->throttle_count) &&
	    task->se.cfs_rq->throttle_count)
		out->message.flags |= TAP_THROTTLED;
	out->state = task->__state;
	out->message.amount = (__s64)task->se.sum_exec_runtime;
}

static __always_inline struct tap_scheduling *begin_scheduling(struct tap_processor *processor,
                                                               enum tap_type type,
                                                               struct task_struct *task,
                                                               bool follows)
{
	struct tap_scheduling *out =
		begin(processor, TAP_SCHEDULING, sizeof(*out), type, identify(task, follows));
	if (!out)
		return NULL;
	out->state = out->waker = 0;
	out->cpu = bpf_get_smp_processor_id();
	__builtin_memcpy(out->name, task->comm, TASK_NAME_BYTES);
	if (follows)
		describe_rest(out, task);
	return out;
}

static __always_inline void name_other(struct tap_scheduling *out, struct task_struct *other,
                                       bool follows)
{
	out->other = identify(other, follows);
	__builtin_memcpy(out->other_name, other->comm, TASK_NAME_BYTES);
}

SEC("tp_btf/sched_switch")
int BPF_PROG(scheduling_switch, bool is_preempted, struct task_struct *task,
             struct task_struct *next)
{
	struct tap_processor *processor = count_run(TAP_SCHEDULING);
	bool follows = is_followed(task);
	bool follows_next = is_followed(next);
	if (!processor || (!follows && !follows_next))
		return 0;
	processor->faulting_tid = 0;
	if (settings.looks_inside && follows)
		copy_stack_of_leaver(processor, task, is_preempted);
	struct tap_scheduling *out = begin_scheduling(processor, TAP_SWITCH, task, follows);
	if (!out)
		return 0;
	out->message.flags |= is_preempted ? TAP_PREEMPTED : 0;
	name_other(out, next, follows_next);
	send(out);
	return 0;
}

static __always_inline bool is_signalling(struct task_struct *task)
{
	struct pt_regs *registers = (struct pt_regs *)bpf_task_pt_regs(task);
	long number = system_call_in(registers);
	return bpf_core_field_exists(registers->orig_ax) &&
	       (number == SYS_kill || number == SYS_tgkill);
}

SEC("tp_btf/sched_waking")
int BPF_PROG(scheduling_wake, struct task_struct *task)
{
	struct tap_processor *processor = count_run(TAP_SCHEDULING);
	if (!processor || !is_followed(task))
		return 0;
	struct tap_scheduling *out = begin_scheduling(processor, TAP_WAKE, task, true);
	if (!out)
		return 0;
	struct task_struct *waker = bpf_get_current_task_btf();
	out->waker = (__u8)processor->interrupts;
	if (!out->waker && !waker->pid)
		out->waker = TAP_BY_INTERRUPT;
	if (!out->waker && is_signalling(waker))
		out->message.flags |= TAP_SIGNALLED;
	name_other(out, waker, false);
	send(out);
	return 0;
}

SEC("tp_btf/sched_process_fork")
int BPF_PROG(scheduling_fork, struct task_struct *parent, struct task_struct *child)
{
	if (child->pid == child->tgid && is_followed(parent))
		bpf_task_storage_get(&followed, child, 0, BPF_LOCAL_STORAGE_GET_F_CREATE);
	return 0;
}

static __always_inline int enter_interrupt(enum tap_waker kind)
{
	struct tap_processor *processor = count_run(TAP_SCHEDULING);
	if (processor)
		processor->interrupts = processor->interrupts << 8 | kind;
	return 0;
}

static __always_inline int leave_interrupt(void)
{
	struct tap_processor *processor = count_run(TAP_SCHEDULING);
	if (processor)
		processor->interrupts >>= 8;
	return 0;
}

/* Those that leave come first, so that they are attached first and no entry is left standing. */
SEC("tp_btf/softirq_exit")
int scheduling_softirq_exit(void *context)
{
	return leave_interrupt();
}

SEC("tp_btf/irq_handler_exit")
int scheduling_irq_exit(void *context)
{
	return leave_interrupt();
}

SEC("tp_btf/hrtimer_expire_exit")
int scheduling_timer_exit(void *context)
{
	return leave_interrupt();
}

SEC("tp_btf/softirq_entry")
int BPF_PROG(scheduling_softirq_entry, unsigned number)
{
	if (number == NET_RX_SOFTIRQ || number == NET_TX_SOFTIRQ)
		return enter_interrupt(TAP_BY_NETWORK);
	if (number == TIMER_SOFTIRQ || number == HRTIMER_SOFTIRQ)
		return enter_interrupt(TAP_BY_TIMER);
	return enter_interrupt(number == BLOCK_SOFTIRQ ? TAP_BY_DISK : TAP_BY_INTERRUPT);
}

SEC("tp_btf/irq_handler_entry")
int scheduling_irq_entry(void *context)
{
	return enter_interrupt(TAP_BY_INTERRUPT);
}

SEC("tp_btf/hrtimer_expire_entry")
int scheduling_timer_entry(void *context)
{
	return enter_interrupt(TAP_BY_TIMER);
}

/* The rest are events of the current thread. */

static __always_inline int send_call(enum tap_type type, long number, long result)
{
	struct tap_message *out =
		begin_own(count_run(TAP_SYSTEM_CALLS), TAP_SYSTEM_CALLS, sizeof(*out), type);
	if (!out)
		return 0;
	out->system_call = (__s16)number;
	out->amount = result;
	send(out);
	return 0;
}

SEC("tp_btf/sys_exit")
int BPF_PROG(system_calls_return, struct pt_regs *registers, long result)
{
	return send_call(TAP_RETURN, system_call_in(registers), result);
}

SEC("tp_btf/sys_enter")
int BPF_PROG(system_calls_call, struct pt_regs *registers, long number)
{
	return send_call(TAP_CALL, number, 0);
}

/* A request may be issued later by another thread. It is queued by the one that wants it. */
SEC("tp_btf/block_bio_queue")
int BPF_PROG(block_io_queue, struct bio *bio)
{
	struct tap_processor *processor = count_run(TAP_BLOCK_IO);
	unsigned operation = bio->bi_opf & REQ_OP_MASK;
	if (operation > REQ_OP_WRITE || !bio->bi_iter.bi_size)
		return 0;
	struct tap_disk *out = begin_own(processor, TAP_BLOCK_IO, sizeof(*out), TAP_DISK);
	if (!out)
		return 0;
	out->message.flags = operation == REQ_OP_WRITE ? TAP_WRITE : 0;
	out->message.amount = bio->bi_iter.bi_size;
	out->sector = bio->bi_iter.bi_sector;
	out->device = bio->bi_bdev->bd_dev;
	send(out);
	return 0;
}

SEC("tp_btf/page_fault_user")
int page_faults_begin(void *context)
{
	struct tap_processor *processor = count_run(TAP_PAGE_FAULTS);
	struct tap_message *out = begin_own(processor, TAP_PAGE_FAULTS, sizeof(*out), TAP_FAULT);
	if (!out || !processor)
		return 0;
	processor->faulting_tid = (__u32)bpf_get_current_pid_tgid();
	processor->faulted_bytes = 0;
	send(out);
	return 0;
}

SEC("tp_btf/mm_page_alloc")
int BPF_PROG(page_faults_allocate, void *page, unsigned order)
{
	struct tap_processor *processor = count_run(TAP_PAGE_FAULTS);
	if (processor && !processor->interrupts)
		processor->faulted_bytes += (__u64)PAGE_BYTES << order;
	return 0;
}

/* No tracepoint marks a fault's end. Near it, the page is counted; or, before Linux 6.4, the lock
 * on the address space is released. */
static __always_inline int end_fault(void)
{
	struct tap_processor *processor = count_run(TAP_PAGE_FAULTS);
	if (!processor || !processor->faulting_tid ||
	    processor->faulting_tid != (__u32)bpf_get_current_pid_tgid())
		return 0;
	processor->faulting_tid = 0;
	struct tap_message *out =
		begin_own(processor, TAP_PAGE_FAULTS, sizeof(*out), TAP_FAULT_END);
	if (!out)
		return 0;
	out->amount = (__s64)processor->faulted_bytes;
	send(out);
	return 0;
}

SEC("tp_btf/rss_stat")
int page_faults_counted(void *context)
{
	return end_fault();
}

SEC("tp_btf/mmap_lock_released")
int page_faults_unlocked(void *context)
{
	return end_fault();
}
