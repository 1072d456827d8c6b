/* A call comes through a patched call site. */
#include "runtime/agent/x86_64/opening.h"

/* The role is ignored, since a slot can outlast its node, and its number mean another. */
ALWAYS_INLINE struct frame *open_call(const struct registers *registers, uint16_t number,
                                      uint8_t values, uint64_t ticks)
{
	struct thread_calls *calls = own_calls();
	struct frame *frame =
		push_frame(calls, registers, registers->callee, values, WIRE_ROLE_NONE);
	record_call(calls, frame, registers, number, ticks);
	return frame;
}

/* Like the other general handlers, it releases the thread. */
__attribute__((noinline)) static void handle_any_call(const struct registers *registers,
                                                      uint16_t number)
{
	struct wire_probe probe = load_probe(number);
	frames_close_within(stack_of(registers));
	if (is_wanted(probe) && thread.depth < DEPTH_MAX &&
	    make_room(&thread.position.request.trace))
		start_measuring(open_call(registers, number, probe.values, now_ticks()));
	thread_release();
}

void probe_call(const struct registers *registers)
{
	size_t slot = (registers->return_address - (uintptr_t)stubs_for_calls) / WIRE_STUB_BYTES;
	uint16_t number = agent.slots[slot].probe;
	struct wire_probe probe = load_probe(number);
	if (!is_wanted(probe) || !thread_acquire())
		return;
	if (!is_routine_call(registers)) {
		handle_any_call(registers, number);
		return;
	}
	open_call(registers, number, probe.values, __builtin_ia32_rdtsc());
	thread_release();
}
