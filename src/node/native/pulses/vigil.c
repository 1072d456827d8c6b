#include "node/native/pulses/vigil.h"

#include "node/procfs.h"

#define GLIMPSES_MAX 128

void vigil_free(struct vigil *vigil)
{
	vec_free(&vigil->glimpses);
	*vigil = (struct vigil){ 0 };
}

void vigil_keep_on(struct vigil *vigil, pid_t pid, pid_t own_tid)
{
	if (vigil->pid == pid && vigil->own_tid == own_tid)
		return;
	vigil_free(vigil);
	vigil->pid = pid;
	vigil->own_tid = own_tid;
	vigil->tid = procfs_find_thread(pid, own_tid);
}

void vigil_forget_before(struct vigil *vigil, uint64_t ticks)
{
	size_t gone = 0;
	while (gone < vigil->glimpses.count && vigil->glimpses.items[gone].ticks < ticks)
		gone++;
	vec_remove_first(&vigil->glimpses, gone);
	if (!vigil->glimpses.count) {
		vec_free(&vigil->glimpses);
		vigil->holder = 0;
		vigil->due_ticks = 0;
	}
}

bool vigil_is_idle_since(const struct vigil *vigil, uint64_t ticks)
{
	const struct glimpse *last = vigil->glimpses.count ? vec_last(&vigil->glimpses) : NULL;
	return last && last->is_idle && last->ticks >= ticks;
}

/* A pool's thread waits for its next job at a condition. An event loop has no such excuse. */
static bool awaits_work(const struct glimpse *glimpse, bool is_loop)
{
	const struct glance *glance = &glimpse->glance;
	const struct symbol *call = glance->system_call;
	if (glance->awaits_client || (call && slice_starts_with(symbol_slice(call), "epoll_")))
		return true;
	return !is_loop && !stay_owes_answer(&glimpse->stay) && call == SYMBOL("futex") &&
	       !glance->holder;
}

struct sighted_turn {
	const struct wire_pulse *pulse;
	uint64_t ticks;
};

static bool lasts(void *context)
{
	const struct sighted_turn *turn = context;
	return wire_load(&turn->pulse->turn_ticks) == turn->ticks;
}

static void look_at_holder(struct vigil *vigil, struct target *target, pid_t holder)
{
	vigil->holder = holder;
	vigil->holder_name = thread_name(vigil->pid, holder);
	vigil->holder_wait = glance_at(target, holder, -1).wait;
	if (stack_sample(target, holder, NULL, NULL, &vigil->holder_stack))
		vigil->holder_stack.depth = 0;
}

static void thin_out(glimpse_list *glimpses)
{
	for (size_t i = 1; 2 * i < glimpses->count; i++)
		glimpses->items[i] = glimpses->items[2 * i];
	glimpses->count = (glimpses->count + 1) / 2;
}

void vigil_sample(struct vigil *vigil, struct target *target, const struct wire_ring *ring,
                  uint64_t now_ticks)
{
	struct sighted_turn turn = { &ring->pulse, wire_load(&ring->pulse.turn_ticks) };
	struct glimpse glimpse = { .ticks = now_ticks };
	if (!vigil->tid || !turn.ticks || turn.ticks > now_ticks ||
	    !stay_read(target, ring, &glimpse.stay))
		return;
	glimpse.glance = glance_at(target, vigil->tid, glimpse.stay.origin.fd - 1);
	glimpse.is_idle = awaits_work(&glimpse, ring->pulse.is_loop);
	if (!lasts(&turn))
		return;
	if (!glimpse.is_idle) {
		vigil->name =
			vigil->glimpses.count ? vigil->name : thread_name(vigil->pid, vigil->tid);
		glimpse.usage = thread_usage_of(vigil->pid, vigil->tid);
		if (stack_sample(target, vigil->tid, lasts, &turn, &glimpse.stack))
			glimpse.stack.depth = 0;
	}
	if (glimpse.glance.holder && glimpse.glance.holder != vigil->holder)
		look_at_holder(vigil, target, glimpse.glance.holder);
	if (vigil->glimpses.count >= GLIMPSES_MAX)
		thin_out(&vigil->glimpses);
	vec_push(&vigil->glimpses, glimpse);
}

/* The hook had taken the place of the library's function. */
static void add_innermost(struct stack *stack, uint64_t address)
{
	stack->depth = MIN(stack->depth + 1, STACK_DEPTH_MAX);
	memmove(&stack->addresses[1], stack->addresses, (stack->depth - 1) * sizeof(address));
	stack->addresses[0] = address;
}

void vigil_add_fork(struct vigil *vigil, struct target *target, const struct wire_lapse *fork)
{
	struct glimpse glimpse = { fork->start_ticks, .glance.wait = WAIT_CPU,
		                   .stay = { fork->trace, fork->origin } };
	if (!stack_of_landmark(target, WIRE_LANDMARK_FORK, &glimpse.stack))
		return;
	add_innermost(&glimpse.stack, target_export(target, "fork"));
	vigil->name = thread_name(vigil->pid, vigil->tid);

	/* One that was begun during the fork shows what came after it. */
	glimpse_list *glimpses = &vigil->glimpses;
	vec_push(glimpses, glimpse);
	size_t place = glimpses->count - 1;
	for (; place && glimpses->items[place - 1].ticks > glimpse.ticks; place--) {
		glimpses->items[place] = glimpses->items[place - 1];
		glimpses->items[place].ticks = MAX(glimpses->items[place].ticks, fork->end_ticks);
	}
	glimpses->items[place] = glimpse;
}
