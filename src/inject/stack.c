#include "inject/stack.h"

#include "inject/journal.h"
#include "inject/parents.h"
#include "inject/target_dismissal.h"
#include "inject/target_landmarks.h"
#include "inject/tracee.h"
#include "inject/tracer.h"
#include "inject/unwind.h"
#include "inject/x86_64/system_calls.h"

struct sample {
	struct target *target;
	pid_t tid;
	stack_condition *condition;
	void *context;
	struct snapshot snapshot;
	struct unwound stack;
};

static bool is_wanted(const struct sample *sample)
{
	return !sample->condition || sample->condition(sample->context);
}

static uint64_t count_sleeps(const struct sample *sample)
{
	return proc_number(sample->target->pid, sample->tid, "status",
	                   "\nvoluntary_ctxt_switches:", 0);
}

/* A thread that sleeps throughout is as good as stopped, and its system call is left in peace. */
static int copy_sleeping(struct sample *sample, struct system_call *call)
{
	pid_t pid = sample->target->pid;
	uint64_t sleeps = count_sleeps(sample);
	if (!proc_system_call(pid, sample->tid, call) || !is_wanted(sample))
		return -EAGAIN;
	snapshot_of_sleeping(&sample->snapshot, sample->target, call);
	struct system_call after;
	return proc_system_call(pid, sample->tid, &after) && count_sleeps(sample) == sleeps
	               ? 0
	               : -EAGAIN;
}

static int copy_stopped(void *context)
{
	struct sample *sample = context;
	struct tracee thread;
	struct error ignored;
	if (target_read_dismissal(sample->target).by_pid ||
	    parents_exposure(sample->target->pid, sample->tid) != EXPOSES_NONE)
		return -EAGAIN;
	int status = tracee_stop(&thread, sample->target, sample->tid, &ignored);
	if (!status && !is_wanted(sample))
		status = -EAGAIN;
	if (!status)
		snapshot_of_stopped(&sample->snapshot, sample->target, &thread.registers);
	tracee_release(&thread);
	return status;
}

static int take(struct sample *sample)
{
	struct system_call call;
	int status;
	if (proc_system_call(sample->target->pid, sample->tid, &call) && call.sp) {
		status = copy_sleeping(sample, &call);
		if (status)
			return status;
		unwind_snapshot(sample->target, &sample->snapshot, &sample->stack);
		if (sample->stack.is_complete || system_call_forgets_time(&call))
			return 0;
	}
	struct error ignored;
	status = tracer_run(sample->target, PAUSE_TO_SAMPLE, copy_stopped, sample, &ignored);
	if (!status)
		unwind_snapshot(sample->target, &sample->snapshot, &sample->stack);
	/* If a sleeping thread may not be stopped, its innermost frames are better than none. */
	return status == -EAGAIN && sample->stack.depth ? 0 : status;
}

/* A detour has no unwind information, and a thread is in one only for a few instructions. */
static bool is_on_island(const struct target *target, uint64_t pc)
{
	return !target_module_at(target, pc) && journal_has_island_at(target, pc);
}

static void leave_out_agent(const struct target *target, const struct unwound *all,
                            struct stack *out)
{
	for (size_t i = 0; i < all->depth && out->depth < STACK_DEPTH_MAX; i++) {
		uint64_t address = all->addresses[i];
		if (is_on_island(target, address))
			return;
		if (!unwind_is_agent(target_module_at(target, address)))
			out->addresses[out->depth++] = address;
	}
}

int stack_sample(struct target *target, pid_t tid, stack_condition *condition, void *context,
                 struct stack *out)
{
	struct sample *sample = NEW(struct sample, 1);
	sample->target = target;
	sample->tid = tid;
	sample->condition = condition;
	sample->context = context;
	out->depth = 0;
	int status = target_has_ended(target) ? -ESRCH : take(sample);
	if (!status)
		leave_out_agent(target, &sample->stack, out);
	free(sample);
	if (status == -ESRCH && !target_has_ended(target))
		return -EAGAIN; /* only the thread has */
	return status || out->depth ? status : -EAGAIN;
}

bool stack_of_landmark(struct target *target, enum wire_landmark_kind kind, struct stack *out)
{
	struct wire_landmark *landmark = NEW(struct wire_landmark, 1);
	struct sample *sample = NEW(struct sample, 1);
	out->depth = 0;
	if (!target_take_landmark(target, kind, landmark) && landmark->length) {
		snapshot_of_landmark(&sample->snapshot, landmark);
		unwind_snapshot(target, &sample->snapshot, &sample->stack);
		leave_out_agent(target, &sample->stack, out);
	}
	free(sample);
	free(landmark);
	return out->depth > 0;
}

void stack_unwind_copy(struct target *target, const struct stack_copy *copy, struct stack *out)
{
	struct frame_registers registers = { .known = (1U << STACK_REGISTER_COUNT) - 1 };
	_Static_assert(sizeof(registers.values) == sizeof(copy->registers), "all are there");
	memcpy(registers.values, copy->registers, sizeof(registers.values));
	struct unwound all;
	unwind_copy(target, registers, copy->start, copy->bytes, &all);
	out->depth = MIN(all.depth, STACK_DEPTH_MAX);
	memcpy(out->addresses, all.addresses, out->depth * sizeof(*out->addresses));
}
