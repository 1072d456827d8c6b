#include "node/kernel/translate.h"

#include "assemble/kernel/system_calls.h"

#define SECTOR_BYTES 512

/* Bits of the kernel's task state. */
#define TASK_UNINTERRUPTIBLE 0x2
#define TASK_STOPPED_OR_TRACED 0xc
#define TASK_DEAD 0x80
#define TASK_FROZEN 0x8000

_Static_assert(TAP_SWITCH == (int)KERNEL_SWITCH && TAP_DISK == (int)KERNEL_DISK,
               "the types are passed on as they are");

static struct task task_of(struct tap_task task, const char *name)
{
	struct task result = {
		.pid = (int32_t)task.pid,
		.tid = (int32_t)task.tid,
		.inner_tid = (int32_t)task.inner_tid,
		.is_followed = task.is_followed,
		.is_traced = task.is_followed,
	};
	if (name && task.tid)
		result.name = symbol_intern((struct slice){ name, strnlen(name, TASK_NAME_BYTES) });
	return result;
}

static enum rest rest_of(const struct tap_scheduling *scheduling)
{
	if (!scheduling->state || (scheduling->message.flags & TAP_PREEMPTED))
		return REST_RUNNABLE;
	if (scheduling->state & TASK_DEAD)
		return REST_DEAD;
	if (scheduling->state & (TASK_STOPPED_OR_TRACED | TASK_FROZEN))
		return REST_STOPPED;
	return scheduling->state & TASK_UNINTERRUPTIBLE ? REST_UNINTERRUPTIBLE : REST_INTERRUPTIBLE;
}

static enum waker waker_of(enum tap_waker waker)
{
	switch (waker) {
	case TAP_BY_THREAD:
		return WAKER_THREAD;
	case TAP_BY_TIMER:
		return WAKER_TIMER;
	case TAP_BY_NETWORK:
		return WAKER_NETWORK;
	case TAP_BY_DISK:
		return WAKER_DISK;
	default:
		return WAKER_INTERRUPT;
	}
}

static void add_scheduling(struct kernel_event *event, const struct tap_scheduling *scheduling)
{
	uint8_t flags = scheduling->message.flags;
	event->task = task_of(scheduling->message.task, scheduling->name);
	event->other = task_of(scheduling->other, scheduling->other_name);
	event->cpu = scheduling->cpu;
	event->cpu_clock_ns = scheduling->message.amount;
	event->rest = rest_of(scheduling);
	event->waker = event->type == KERNEL_WAKE ? waker_of(scheduling->waker) : WAKER_UNKNOWN;
	event->is_in_fault = (flags & TAP_OUTSIDE_CALL) && event->rest == REST_UNINTERRUPTIBLE;
	event->is_in_io_wait = flags & TAP_IN_IO_WAIT;
	event->is_signalled = flags & TAP_SIGNALLED;
	event->is_throttled = flags & TAP_THROTTLED;
}

static enum kernel_event_type type_of(enum tap_type type)
{
	if (tap_is_call(type))
		return KERNEL_CALL;
	return tap_is_return(type) ? KERNEL_RETURN : (enum kernel_event_type)type;
}

struct kernel_event tap_translate(const struct tap_message *message, int64_t epoch_ns)
{
	struct kernel_event event = {
		.type = type_of(message->type),
		.time_ns = epoch_ns + (int64_t)message->time_ns,
		.task = task_of(message->task, NULL),
		.system_call = system_call_name(message->system_call),
		.amount = message->amount,
		.is_write = message->flags & TAP_WRITE,
	};
	if (message->type == TAP_SWITCH || message->type == TAP_WAKE) {
		add_scheduling(&event, (const struct tap_scheduling *)message);
	} else if (message->type == TAP_DISK) {
		const struct tap_disk *disk = (const struct tap_disk *)message;
		event.device = disk->device;
		event.offset = (int64_t)disk->sector * SECTOR_BYTES;
	}
	return event;
}
