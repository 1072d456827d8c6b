#include "formats/ctf/kernel/translator.h"

#define SECTOR_BYTES 512
#define RWBS_WRITE 1
#define PERF_IN_INTERRUPT 0x18

enum state_bit {
	STATE_INTERRUPTIBLE = 1,
	STATE_UNINTERRUPTIBLE = 2,
	STATE_STOPPED = 4 | 8,
	STATE_EXITED = 16 | 32,
	STATE_PARKED = 64, /* dead, in old kernels */
	STATE_IDLE = 128,
	STATE_NO_LOAD = 1024, /* how old kernels mark an uninterruptible sleep as idle */
};

enum soft_interrupt {
	SOFT_TIMER = 1,
	SOFT_NET_TX = 2,
	SOFT_NET_RX = 3,
	SOFT_BLOCK = 4,
	SOFT_HRTIMER = 8,
};

static struct cpu *cpu_at(struct translator *translator, uint32_t number)
{
	while (translator->cpus.count <= number)
		vec_push(&translator->cpus, (struct cpu){ 0 });
	return &translator->cpus.items[number];
}

struct task translator_task_on(struct translator *translator, uint32_t cpu)
{
	return tasks_get(&translator->tasks, cpu_at(translator, cpu)->tid)->task;
}

struct task translator_task_of(struct translator *translator, const struct ctf_event *event)
{
	int64_t tid = field_int(event->context, "tid", field_int(event->payload, "perf_tid", -1));
	if (tid < 0)
		return translator_task_on(translator, event->cpu);

	struct cpu *cpu = cpu_at(translator, event->cpu);
	cpu->is_known = true;
	cpu->tid = (int32_t)tid;
	struct task *task = &tasks_get(&translator->tasks, cpu->tid)->task;
	task->pid = (int32_t)field_int(event->context, "pid",
	                               field_int(event->payload, "perf_pid", task->pid));
	task->name = field_symbol(event->context, "procname") ?: task->name;
	int32_t inner_tid = (int32_t)field_int(event->context, "vtid", tid);
	if (inner_tid != tid)
		task->inner_tid = inner_tid;
	return *task;
}

/* Preemption is a higher bit, which has moved from version to version. */
static enum rest rest_of(const struct translator *translator, int64_t state)
{
	if (state & STATE_UNINTERRUPTIBLE)
		return state & STATE_NO_LOAD ? REST_INTERRUPTIBLE : REST_UNINTERRUPTIBLE;
	if (state & STATE_INTERRUPTIBLE)
		return REST_INTERRUPTIBLE;
	if (state & STATE_STOPPED)
		return REST_STOPPED;
	if (state & STATE_EXITED)
		return REST_DEAD;
	if (state & STATE_PARKED)
		return translator->has_old_states ? REST_DEAD : REST_STOPPED;
	return state & STATE_IDLE ? REST_INTERRUPTIBLE : REST_RUNNABLE;
}

static void add_switch(struct translator *translator, const struct ctf_event *event,
                       struct kernel_event *out)
{
	struct tasks *tasks = &translator->tasks;
	out->type = KERNEL_SWITCH;
	out->task = tasks_named_in(tasks, event, "prev_tid", "prev_pid", "prev_comm")->task;
	out->other = tasks_named_in(tasks, event, "next_tid", "next_pid", "next_comm")->task;
	out->rest = rest_of(translator, field_int(event->payload, "prev_state", 0));
	*cpu_at(translator, event->cpu) = (struct cpu){ .is_known = true, .tid = out->other.tid };
	timelines_add(translator->timelines, out);
}

static enum waker waker_of(struct translator *translator, const struct ctf_event *event,
                           enum role role)
{
	const struct cpu *cpu = cpu_at(translator, event->cpu);
	if (cpu->depth)
		return cpu->interrupts[MIN(cpu->depth, INTERRUPT_DEPTH_MAX) - 1];

	/* Another processor may have asked this one to finish its wake-up. A thread wakes others
	 * from within a system call. */
	bool may_be_relayed = role == ROLE_WAKEUP &&
	                      field_int(event->payload, "target_cpu", event->cpu) == event->cpu &&
	                      !tasks_get(&translator->tasks, cpu->tid)->is_in_call;
	if (!cpu->is_known || may_be_relayed)
		return WAKER_UNKNOWN;
	if (!cpu->tid || (field_int(event->payload, "common_flags", 0) & PERF_IN_INTERRUPT))
		return WAKER_INTERRUPT;
	return WAKER_THREAD;
}

static void add_wake(struct translator *translator, const struct ctf_event *event, enum role role,
                     struct kernel_event *out)
{
	if (role == ROLE_WAKEUP && (translator->roles & ROLE_BIT(ROLE_WAKING)))
		return;
	out->type = KERNEL_WAKE;
	out->waker = waker_of(translator, event, role);
	if (out->waker == WAKER_THREAD)
		out->other = out->task;
	out->task = tasks_named_in(&translator->tasks, event, "tid", "pid", "comm")->task;
	timelines_add(translator->timelines, out);
}

static void add_system_call(struct translator *translator, const struct ctf_event *event,
                            struct meaning meaning, struct kernel_event *out)
{
	if (!out->task.tid)
		return;
	out->type = meaning.role == ROLE_CALL ? KERNEL_CALL : KERNEL_RETURN;
	out->system_call = meaning.system_call;
	out->amount = field_int(event->payload, "ret", 0);
	tasks_get(&translator->tasks, out->task.tid)->is_in_call = meaning.role == ROLE_CALL;
	timelines_add(translator->timelines, out);
}

/* A request that was queued is often issued by a kernel worker, not by the thread that made it. */
static void add_disk_request(struct translator *translator, const struct ctf_event *event,
                             enum role role, struct kernel_event *out)
{
	const bt_field *fields = event->payload;
	uint32_t device = field_int(fields, "dev", 0);
	uint64_t sector = field_int(fields, "sector", 0);
	if (role == ROLE_DISK_ISSUE &&
	    map_get(&translator->inserted, device, sector) != MAP_MISSING) {
		map_remove(&translator->inserted, device, sector);
		return;
	}
	if (role == ROLE_DISK_INSERT && (translator->roles & ROLE_BIT(ROLE_DISK_ISSUE)))
		map_set(&translator->inserted, device, sector, 0);

	out->type = KERNEL_DISK;
	out->device = device;
	out->offset = (int64_t)(sector * SECTOR_BYTES % (INT64_MAX / 2));
	out->amount = (int64_t)(uint32_t)field_int(fields, "nr_sector", 0) * SECTOR_BYTES;
	out->is_write = (field_int(fields, "rwbs", 0) & RWBS_WRITE) ||
	                strchr(field_text(fields, "rwbs").data, 'W');
	if (out->amount && !cpu_at(translator, event->cpu)->depth)
		timelines_add(translator->timelines, out);
}

static enum waker soft_interrupt_waker(int64_t vector)
{
	if (vector == SOFT_TIMER || vector == SOFT_HRTIMER)
		return WAKER_TIMER;
	if (vector == SOFT_NET_TX || vector == SOFT_NET_RX)
		return WAKER_NETWORK;
	return vector == SOFT_BLOCK ? WAKER_DISK : WAKER_INTERRUPT;
}

/* Says what the innermost interrupt is about, if there is one. */
static void explain_interrupt(struct cpu *cpu, enum waker waker)
{
	if (cpu->depth && cpu->depth <= INTERRUPT_DEPTH_MAX)
		cpu->interrupts[cpu->depth - 1] = waker;
}

static void follow_interrupts(struct cpu *cpu, const struct ctf_event *event, enum role role)
{
	cpu->depth += role == ROLE_INTERRUPT || role == ROLE_SOFT_INTERRUPT || role == ROLE_TIMER;
	if (role == ROLE_INTERRUPT)
		explain_interrupt(cpu, WAKER_INTERRUPT);
	else if (role == ROLE_SOFT_INTERRUPT)
		explain_interrupt(cpu, soft_interrupt_waker(field_int(event->payload, "vec", 0)));
	else if (role == ROLE_TIMER)
		explain_interrupt(cpu, WAKER_TIMER);
	else if (role == ROLE_DISK_COMPLETE)
		explain_interrupt(cpu, WAKER_DISK);
	else if (role == ROLE_PACKET)
		explain_interrupt(cpu, WAKER_NETWORK);
	else if (role == ROLE_INTERRUPT_END && cpu->depth)
		cpu->depth--;
}

static struct meaning look_up(struct translator *translator, const struct symbol *name)
{
	uint32_t index = map_get_or_add(&translator->meaning_by_name, name->hash, 0,
	                                translator->meanings.count);
	if (index == translator->meanings.count)
		vec_push(&translator->meanings, meaning_of(name->text));
	return translator->meanings.items[index];
}

void translator_add(struct translator *translator, const struct ctf_event *event)
{
	struct meaning meaning = look_up(translator, event->name);
	if (meaning.role == ROLE_NONE)
		return;
	struct kernel_event out = {
		.time_ns = event->time_ns,
		.cpu = event->cpu,
		.task = translator_task_of(translator, event),
	};
	switch (meaning.role) {
	case ROLE_SWITCH:
		add_switch(translator, event, &out);
		break;
	case ROLE_WAKING:
	case ROLE_WAKEUP:
	case ROLE_FIRST_WAKEUP:
		add_wake(translator, event, meaning.role, &out);
		break;
	case ROLE_CALL:
	case ROLE_RETURN:
		add_system_call(translator, event, meaning, &out);
		break;
	case ROLE_FAULT:
		out.type = KERNEL_FAULT;
		timelines_add(translator->timelines, &out);
		break;
	case ROLE_DISK_INSERT:
	case ROLE_DISK_ISSUE:
		add_disk_request(translator, event, meaning.role, &out);
		break;
	case ROLE_FORK:
		tasks_learn_fork(&translator->tasks, event);
		break;
	case ROLE_EXEC:
		tasks_learn_exec(&translator->tasks, event);
		break;
	case ROLE_DUMP:
		tasks_learn_dump(&translator->tasks, event);
		break;
	default:
		follow_interrupts(cpu_at(translator, event->cpu), event, meaning.role);
	}
}

void translator_forget_cpu(struct translator *translator, uint32_t cpu)
{
	*cpu_at(translator, cpu) = (struct cpu){ 0 };
}

void translator_free(struct translator *translator)
{
	tasks_free(&translator->tasks);
	vec_free(&translator->cpus);
	map_free(&translator->inserted);
	vec_free(&translator->meanings);
	map_free(&translator->meaning_by_name);
}
