#include "inject/unwind.h"

#include <sys/mman.h>
#include <unistd.h>

#include "inject/frame_tables.h"
#include "wire/agent.h"

_Static_assert(WIRE_LANDMARK_BYTES <= SNAPSHOT_BYTES, "a landmark fits a snapshot");

#define REGISTER_BIT(number) (UINT32_C(1) << (number))
#define ALL_REGISTERS (REGISTER_BIT(DWARF_REGISTER_COUNT) - 1)
#define PC_AND_SP (REGISTER_BIT(DWARF_PC) | REGISTER_BIT(DWARF_STACK_POINTER))

struct walk {
	struct target *target;
	uint64_t copy_start;
	struct slice copy; /* of the stack; its data is NULL while the thread is stopped */
	struct frame_registers registers;
	bool is_at_return_address;
	bool has_guessed;
	struct unwound *out;
};

bool unwind_is_agent(const struct mapped_module *mapped)
{
	return mapped && mapped_export(mapped, WIRE_AGENT_SYMBOL);
}

static struct frame_registers frame_registers_of(const struct registers *registers)
{
	struct frame_registers frame = { .known = ALL_REGISTERS };
	registers_for_dwarf(registers, frame.values);
	return frame;
}

static void copy_stack(struct snapshot *snapshot, const struct target *target)
{
	uint64_t sp = snapshot->registers.values[DWARF_STACK_POINTER];
	const struct mapping *stack = maps_at(&target->maps, sp);
	snapshot->start = sp - RED_ZONE_BYTES;
	size_t wanted = stack ? MIN(stack->end - snapshot->start, SNAPSHOT_BYTES) : SNAPSHOT_BYTES;
	ssize_t length = pread(target->memory_fd, snapshot->bytes, wanted, (off_t)snapshot->start);
	snapshot->length = MAX(length, 0);
}

void snapshot_of_stopped(struct snapshot *snapshot, const struct target *target,
                         const struct registers *registers)
{
	snapshot->registers = frame_registers_of(registers);
	copy_stack(snapshot, target);
}

void snapshot_of_sleeping(struct snapshot *snapshot, const struct target *target,
                          const struct system_call *call)
{
	snapshot->registers = (struct frame_registers){
		.values = { [DWARF_PC] = call->pc, [DWARF_STACK_POINTER] = call->sp },
		.known = PC_AND_SP,
	};
	copy_stack(snapshot, target);
}

void snapshot_of_landmark(struct snapshot *snapshot, const struct wire_landmark *landmark)
{
	snapshot->registers = (struct frame_registers){
		.values = { [DWARF_PC] = landmark->pc,
		            [DWARF_STACK_POINTER] = landmark->sp,
		            [DWARF_FRAME_POINTER] = landmark->frame_pointer },
		.known = PC_AND_SP | REGISTER_BIT(DWARF_FRAME_POINTER),
	};
	snapshot->start = landmark->sp;
	snapshot->length = MIN(landmark->length, sizeof(landmark->bytes));
	memcpy(snapshot->bytes, landmark->bytes, snapshot->length);
}

/* The rules for a stub read its code and its slot, and those stay as they are. */
static bool is_lasting(const struct target *target, uint64_t address)
{
	return (target->agent && address - target->agent < sizeof(struct wire_agent)) ||
	       target_module_at(target, address);
}

static bool read_memory(const void *memory, uint64_t address, void *out, size_t size)
{
	const struct walk *walk = memory;
	struct slice copy = walk->copy;
	if (!copy.data || is_lasting(walk->target, address))
		return target_read(walk->target, address, out, size) == 0;
	uint64_t offset = address - walk->copy_start;
	if (offset > copy.length || size > copy.length - offset)
		return false;
	memcpy(out, copy.data + offset, size);
	return true;
}

/* libdw's defaults for x86-64 lose rbx, so a register without a rule is taken to be unchanged. */
static bool recover(const struct expression_context *context, Dwarf_Frame *frame, int number,
                    uint64_t *out)
{
	Dwarf_Op space[3], *operations;
	size_t count;
	if (dwarf_frame_register(frame, number, space, &operations, &count) != 0)
		return false;
	if (count)
		return expression_content(context, operations, count, out);
	*out = context->registers->values[number];
	return number != DWARF_PC && (context->registers->known & REGISTER_BIT(number));
}

static bool is_outermost(Dwarf_Frame *frame)
{
	Dwarf_Op space[3], *operations;
	size_t count;
	return dwarf_frame_register(frame, DWARF_PC, space, &operations, &count) == 0 && !count;
}

static bool step_by_rules(struct walk *walk, Dwarf_Frame *frame)
{
	bool is_signal_frame = false;
	dwarf_frame_info(frame, NULL, NULL, &is_signal_frame);
	if (is_signal_frame)
		walk->out->signal_contexts[walk->out->depth - 1] =
			walk->registers.values[DWARF_STACK_POINTER];
	walk->is_at_return_address = !is_signal_frame;
	if (is_outermost(frame)) {
		walk->out->is_complete = !walk->has_guessed;
		return false;
	}
	struct expression_context context = { &walk->registers, 0, read_memory, walk };
	Dwarf_Op *operations;
	size_t count;
	if (dwarf_frame_cfa(frame, &operations, &count) != 0 ||
	    !expression_value(&context, operations, count, &context.cfa))
		return false;
	struct frame_registers caller = { 0 };
	for (int number = 0; number < DWARF_REGISTER_COUNT; number++) {
		if (recover(&context, frame, number, &caller.values[number]))
			caller.known |= REGISTER_BIT(number);
	}
	walk->registers = caller;
	return (caller.known & PC_AND_SP) == PC_AND_SP;
}

/* A JIT compiler's has no module. */
static bool is_code(const struct target *target, uint64_t address)
{
	const struct mapping *mapping = maps_at(&target->maps, address);
	return target_module_at(target, address) || (mapping && (mapping->protection & PROT_EXEC));
}

/* A runtime's small helpers make no frame, and the frame pointer would skip their caller. */
static bool step_out_of_jit_helper(struct walk *walk)
{
	uint64_t *values = walk->registers.values;
	uint64_t caller;
	if (walk->is_at_return_address ||
	    !read_memory(walk, values[DWARF_STACK_POINTER], &caller, sizeof(caller)) ||
	    !is_code(walk->target, caller) || target_module_at(walk->target, caller))
		return false;
	values[DWARF_PC] = caller;
	values[DWARF_STACK_POINTER] += sizeof(caller);
	walk->is_at_return_address = walk->has_guessed = true;
	return true;
}

static bool step_by_frame_pointer(struct walk *walk)
{
	struct frame_registers *registers = &walk->registers;
	uint64_t frame = registers->values[DWARF_FRAME_POINTER];
	struct {
		uint64_t frame, return_address;
	} link;
	if (!(registers->known & REGISTER_BIT(DWARF_FRAME_POINTER)) ||
	    frame < registers->values[DWARF_STACK_POINTER] ||
	    !read_memory(walk, frame, &link, sizeof(link)) ||
	    !is_code(walk->target, link.return_address))
		return false;
	registers->values[DWARF_FRAME_POINTER] = link.frame;
	registers->values[DWARF_STACK_POINTER] = frame + sizeof(link);
	registers->values[DWARF_PC] = link.return_address;
	registers->known = PC_AND_SP | REGISTER_BIT(DWARF_FRAME_POINTER);
	walk->is_at_return_address = walk->has_guessed = true;
	return true;
}

static void walk_stack(struct walk *walk)
{
	struct unwound *out = walk->out;
	out->depth = 0;
	out->is_complete = false;
	bool has_caller = true;
	while (has_caller && out->depth < UNWIND_DEPTH_MAX) {
		uint64_t pc = walk->registers.values[DWARF_PC];
		out->signal_contexts[out->depth] = 0;
		out->addresses[out->depth++] = pc;
		/* A call may be the last instruction of its function. */
		Dwarf_Frame *frame =
			frame_tables_find(walk->target, pc - walk->is_at_return_address);
		has_caller = frame ? step_by_rules(walk, frame)
		                   : step_out_of_jit_helper(walk) || step_by_frame_pointer(walk);
		free(frame);
	}
}

void unwind_snapshot(struct target *target, const struct snapshot *snapshot, struct unwound *out)
{
	struct slice copy = { (const char *)snapshot->bytes, snapshot->length };
	unwind_copy(target, snapshot->registers, snapshot->start, copy, out);
}

void unwind_copy(struct target *target, struct frame_registers registers, uint64_t start,
                 struct slice copy, struct unwound *out)
{
	walk_stack(&(struct walk){ target, start, copy, registers, .out = out });
}

void unwind_stopped(struct target *target, const struct registers *registers, struct unwound *out)
{
	walk_stack(
		&(struct walk){ target, .registers = frame_registers_of(registers), .out = out });
}
