/* A call comes to a function's patched entry. */
#include "runtime/agent/advised_calls.h"
#include "runtime/agent/roles.h"
#include "runtime/agent/x86_64/opening.h"
#include "runtime/agent/x86_64/return_stubs.h"

/* By the probe at its call site. A function's window may come after its endbr64. */
ALWAYS_INLINE bool is_recorded_already(const struct registers *registers,
                                       const struct wire_slot *slot)
{
	const struct frame *top = thread.depth ? &own_calls()->frames[thread.depth - 1] : NULL;
	return top && top->stack == stack_of(registers) && slot->address - top->callee <= 4;
}

/* Returns whether it pushed a frame. */
__attribute__((noinline)) static bool
enter_role(const struct registers *registers, const struct wire_slot *slot, struct wire_probe probe)
{
	make_room(NULL);
	if (!thread.writer.ring)
		return false;
	struct role_call call = { probe, .values = registers->arguments };
	stubs_call_keeping_vectors(role_enter, &call);
	if (!call.probe.role && !is_wanted(probe))
		return false;

	struct frame *frame = push_frame(own_calls(), registers, slot->address, call.probe.values,
	                                 call.probe.role);
	frame->span = 0;
	if (is_wanted(call.probe) && make_room(&thread.position.request.trace)) {
		record_call(own_calls(), frame, registers, slot->probe, now_ticks());
		stubs_call_keeping_vectors(role_recorded, &call);
		start_measuring(frame);
	}
	return true;
}

ALWAYS_INLINE struct frame *open_entry(const struct registers *registers,
                                       const struct wire_slot *slot, uint8_t values, uint64_t ticks)
{
	struct thread_calls *calls = own_calls();
	struct frame *frame = push_frame(calls, registers, slot->address, values, WIRE_ROLE_NONE);
	record_call(calls, frame, registers, slot->probe, ticks);
	return frame;
}

__attribute__((noinline)) static bool handle_any_entry(struct registers *registers,
                                                       const struct wire_slot *slot)
{
	struct wire_probe probe = load_probe(slot->probe);
	/* A call that returns through a stub anyway needs no second one. */
	bool has_stub = is_stub(registers->return_address);
	if (UNLIKELY(has_frame_within(stack_of(registers) - has_stub)))
		frames_close_within(stack_of(registers) - has_stub);
	uint64_t stub = has_stub ? 0 : return_stub_for(registers->return_address);
	bool has_frame = (has_stub || stub) && thread.depth < DEPTH_MAX;

	if (UNLIKELY(probe.role))
		has_frame = has_frame && enter_role(registers, slot, probe);
	else if (has_frame && is_wanted(probe) &&
	         !(has_stub && is_recorded_already(registers, slot)) &&
	         make_room(&thread.position.request.trace))
		start_measuring(open_entry(registers, slot, probe.values, now_ticks()));
	else
		has_frame = false;
	thread_release();

	if (has_frame && stub)
		registers->next = stub;
	return has_frame && stub;
}

/* Advice comes after the probe, whose role may start a request. */
__attribute__((noinline)) static bool handle_advised_entry(struct registers *registers,
                                                           const struct wire_slot *slot,
                                                           struct wire_probe probe)
{
	if (!thread_acquire()) {
		wire_add(&process.region->queries.missed, 1);
		return false;
	}
	bool is_diverted = false;
	if (is_wanted(probe) || probe.role) {
		is_diverted = handle_any_entry(registers, slot);
		thread_acquire();
	}
	bool has_stub = is_stub(registers->return_address);
	uint64_t stub = has_stub ? 0 : return_stub_for(registers->return_address);
	struct advised_call call = {
		.stack = stack_of(registers),
		.function = probe.advised - 1,
		.arguments = registers->arguments,
		.is_tail_call = has_stub,
		.will_be_seen_out = has_stub || stub,
	};
	stubs_call_keeping_vectors(advised_call_enter, &call);
	thread_release();
	if (!call.is_awaited || !stub)
		return is_diverted;
	registers->next = stub;
	return true;
}

bool probe_entry(struct registers *registers)
{
	const struct wire_slot *slot = &agent.slots[registers->next];
	struct wire_probe probe = load_probe(slot->probe);
	registers->next = registers->callee = slot->resume;
	if (UNLIKELY(probe.advised))
		return handle_advised_entry(registers, slot, probe);
	if ((!is_wanted(probe) && LIKELY(!probe.role)) || !thread_acquire())
		return false;

	size_t index = return_stub_index(registers->return_address, 0);
	bool is_known = wire_load(&probe_return_addresses[index]) == registers->return_address;
	if (UNLIKELY(probe.role || !is_known) || !is_routine_call(registers))
		return handle_any_entry(registers, slot);
	registers->next = return_stub_at(index);
	open_entry(registers, slot, probe.values, __builtin_ia32_rdtsc());
	thread_release();
	return true;
}
