/* This runs amid the program's live registers. It is compiled for general registers only, and calls
 * other files through stubs_call_keeping_vectors() alone.
 *
 * Each handler takes the routine case by itself, where it calls nothing and so has few registers to
 * save. It leaves all others to a general one. */
#include "runtime/agent/probe.h"

#include <cpuid.h>

#include "runtime/agent/advised_calls.h"
#include "runtime/agent/roles.h"
#include "runtime/agent/x86_64/layout.h"
#include "runtime/mapping.h"
#include "runtime/usage.h"

#define DEPTH_MAX 96
#define HEAT_BUCKETS 256
#define HEAT_STRIDE 256                /* calls between two looks at their pace */
#define CALLS_PER_REQUEST_MAX 4096     /* of one probe */
#define ALL_CALLS_PER_REQUEST_MAX 8192 /* of those that are called a stride or more */
#define RETURN_STUB_TRIES 16
#define ARGUMENT_BITS ((1U << WIRE_VALUE_ARGUMENTS) - 1)
#define CALL_BYTES_MAX (sizeof(struct wire_record) + WIRE_VALUE_COUNT * WIRE_SHORT_RECORD)

_Static_assert(LAYOUT_SLOTS == WIRE_SLOTS && LAYOUT_STUB_BYTES == WIRE_STUB_BYTES, "");
_Static_assert(LAYOUT_SLOT_BYTES == sizeof(struct wire_slot), "");
_Static_assert(LAYOUT_FIRST_SLOT == offsetof(struct wire_agent, slots[0].resume), "");
_Static_assert(LAYOUT_THREAD_RECORDED == offsetof(struct thread, position.request.recorded), "");
_Static_assert(LAYOUT_THREAD_DEPTH == offsetof(struct thread, depth), "");
_Static_assert(LAYOUT_THREAD_AWAITED == offsetof(struct thread, awaited), "");

struct frame {
	uint64_t stack, callee;
	uint64_t span; /* 0 if the frame is there only for its role */
	struct wire_trace trace;
	struct cursor outer;
	uint8_t values, role; /* as in its probe */
	bool is_measured;
};

/* Too large for the static thread-local storage that a late library can count on. */
struct thread_calls {
	struct frame frames[DEPTH_MAX];
	struct heat {
		uint32_t tag, calls; /* of a probe in a request */
		uint64_t ticks;
	} heat[HEAT_BUCKETS];
	uint64_t heated_trace;
	uint32_t heated_calls; /* in that request, in whole strides */
};

#pragma GCC visibility push(hidden)
extern const char stubs_for_calls[], stubs_for_returns[], stubs_entry_handler[];
void stubs_call_keeping_vectors(void (*function)(void *), void *argument);
uint64_t probe_return_addresses[LAYOUT_RETURN_STUBS]; /* each is claimed once, for good */
#pragma GCC visibility pop

static struct thread_calls *calls_by_ring;

bool probes_prepare(void)
{
	unsigned features, unused;
	if (!__get_cpuid(1, &unused, &unused, &features, &unused) || !(features & bit_OSXSAVE))
		return false;
	agent.stubs = (uintptr_t)stubs_for_calls;
	agent.entry_handler = (uintptr_t)stubs_entry_handler;
	calls_by_ring = calls_by_ring ?: mapping_sparse(WIRE_RINGS * sizeof(*calls_by_ring));
	return calls_by_ring != NULL;
}

/* The thread must have a ring, as it does while it has frames. */
ALWAYS_INLINE struct thread_calls *own_calls(void)
{
	return &calls_by_ring[thread.ring_index];
}

static void read_clock(void *ticks)
{
	*(uint64_t *)ticks = wire_ticks(process.clock);
}

ALWAYS_INLINE uint64_t now_ticks(void)
{
	if (LIKELY(process.clock == WIRE_CLOCK_TSC))
		return __builtin_ia32_rdtsc();
	uint64_t ticks = 0;
	stubs_call_keeping_vectors(read_clock, &ticks);
	return ticks;
}

ALWAYS_INLINE bool has_room(void)
{
	return LIKELY(thread.identity == wire_load(process.identity)) &&
	       LIKELY(thread.writer.head + CALL_BYTES_MAX < thread.writer.limit);
}

static void restock(void *trace)
{
	thread_restock();
	if (trace && !has_room())
		record_drop(*(struct wire_trace *)trace);
}

/* It may empty the stack of frames, if that was another process's. */
ALWAYS_INLINE bool make_room(struct wire_trace *trace)
{
	if (has_room())
		return true;
	stubs_call_keeping_vectors(restock, trace);
	return has_room();
}

ALWAYS_INLINE void record_short(uint64_t header, const struct frame *frame, uint64_t word)
{
	struct wire_record *record = record_start(header, WIRE_SHORT_RECORD);
	record->trace = frame->trace;
	record->span = frame->span;
	record->ticks = word;
	wire_commit(&thread.writer, WIRE_SHORT_RECORD);
}

ALWAYS_INLINE void record_value(const struct frame *frame, enum wire_value value, uint64_t bits)
{
	uint64_t header = WIRE_HEADER(.type = WIRE_INT, .flags = WIRE_PROBED);
	record_short(header | WIRE_HEADER(.point = 1) * value, frame, bits);
}

/* Given room. `result` is NULL if the call was not seen to return. */
ALWAYS_INLINE void record_return(const struct frame *frame, uint64_t ticks, const uint64_t *result)
{
	record_short(WIRE_HEADER(.type = WIRE_END), frame, ticks);
	if (frame->values & 1 << WIRE_VALUE_RESULT && result)
		record_value(frame, WIRE_VALUE_RESULT, *result);
}

ALWAYS_INLINE void step_out_of(const struct frame *frame)
{
	if (LIKELY(frame->trace.low == thread.position.request.trace.low))
		thread.position.cursor = frame->outer;
}

static void read_usage_first(void *context)
{
	struct frame *frame = context;
	frame->is_measured = true;
	usage_record(WIRE_READING_FIRST, frame->trace, frame->span);
}

static void read_usage_next(void *context)
{
	const struct frame *frame = context;
	usage_record(WIRE_READING_NEXT, frame->trace, frame->span);
}

/* Of a call that has just been recorded. */
static void start_measuring(struct frame *frame)
{
	if (UNLIKELY(thread.position.request.is_measured))
		stubs_call_keeping_vectors(read_usage_first, frame);
}

static void close_frame(const uint64_t *result)
{
	struct frame *frame = &own_calls()->frames[--thread.depth];
	if (UNLIKELY(frame->is_measured))
		stubs_call_keeping_vectors(read_usage_next, frame);
	if (frame->span && make_room(&frame->trace))
		record_return(frame, now_ticks(), result);
	if (frame->span)
		step_out_of(frame);
	if (frame->role)
		stubs_call_keeping_vectors(
			role_leave,
			&(struct role_call){ .probe.role = frame->role, .values = result });
}

ALWAYS_INLINE bool has_frame_within(uint64_t stack)
{
	return thread.depth && own_calls()->frames[thread.depth - 1].stack <= stack;
}

__attribute__((noinline)) static void close_frames_within(uint64_t stack)
{
	while (has_frame_within(stack))
		close_frame(NULL);
}

void probes_close_all(void)
{
	close_frames_within(UINT64_MAX);
}

/* A loop's whole body may be probed, and would flood the ring before any one probe is too hot. */
static uint32_t count_stride(void)
{
	struct thread_calls *calls = own_calls();
	if (calls->heated_trace != thread.position.request.trace.low)
		calls->heated_calls = 0;
	calls->heated_trace = thread.position.request.trace.low;
	return calls->heated_calls += HEAT_STRIDE;
}

__attribute__((noinline, cold)) static void judge_heat(struct heat *heat, uint16_t number,
                                                       uint64_t ticks)
{
	uint64_t hot_ticks = wire_load(&process.region->flows.hot_ticks);
	bool is_flood = count_stride() > ALL_CALLS_PER_REQUEST_MAX;
	if (hot_ticks && (ticks - heat->ticks < HEAT_STRIDE * hot_ticks ||
	                  heat->calls >= CALLS_PER_REQUEST_MAX || is_flood)) {
		wire_store(&process.region->probes[number].gate, 0);
		wire_store(&process.region->probes[number].is_hot, 1);
	}
	heat->ticks = ticks;
}

/* Returns whether it is time to judge. */
ALWAYS_INLINE bool count_call(struct heat *heat, uint16_t number, uint64_t ticks)
{
	uint32_t tag = (uint32_t)thread.position.request.trace.low ^ number;
	if (heat->tag != tag)
		*heat = (struct heat){ .tag = tag, .ticks = ticks };
	return ++heat->calls % HEAT_STRIDE == 0;
}

__attribute__((noinline)) static void record_arguments(const struct frame *frame,
                                                       const struct registers *registers)
{
	for (unsigned left = frame->values & ARGUMENT_BITS; left; left &= left - 1) {
		unsigned value = __builtin_ctz(left);
		record_value(frame, value, registers->arguments[value]);
	}
	if (UNLIKELY(frame->values & 1 << WIRE_VALUE_CALLEE))
		record_value(frame, WIRE_VALUE_CALLEE, frame->callee);
}

ALWAYS_INLINE uint64_t stack_of(const struct registers *registers)
{
	return (uintptr_t)(registers + 1);
}

ALWAYS_INLINE struct frame *push_frame(struct thread_calls *calls,
                                       const struct registers *registers, uint64_t callee,
                                       uint8_t values, uint8_t role)
{
	struct frame *frame = calls->frames + thread.depth++;
	frame->stack = stack_of(registers);
	frame->callee = callee;
	frame->values = values;
	frame->role = role;
	frame->is_measured = false;
	return frame;
}

/* Given room. */
ALWAYS_INLINE void record_begin(struct frame *frame, uint16_t number, uint64_t ticks)
{
	struct position *position = &thread.position;
	uint8_t flags = WIRE_PROBED | (position->cursor.level & LEVEL_DETACHED);
	struct wire_record *record =
		record_start(WIRE_HEADER(.type = WIRE_BEGIN) | WIRE_HEADER(.flags = 1) * flags |
	                             WIRE_HEADER(.point = 1) * number,
	                     sizeof(*record));
	record->ticks = ticks;
	record->trace = frame->trace = position->request.trace;

	struct cursor outer = frame->outer = position->cursor;
	uint64_t span = frame->span = thread.next_id++;
	record->span = span;
	record->parent = outer.span;
	position->cursor = cursor_within(outer, span);
	wire_commit(&thread.writer, sizeof(*record));
}

/* Given room, and a frame that was just pushed. */
ALWAYS_INLINE void record_call(struct thread_calls *calls, struct frame *frame,
                               const struct registers *registers, uint16_t number, uint64_t ticks)
{
	record_begin(frame, number, ticks);
	struct heat *heat = calls->heat + number % HEAT_BUCKETS;
	if (UNLIKELY(count_call(heat, number, ticks)))
		judge_heat(heat, number, ticks);
	if (frame->values)
		record_arguments(frame, registers);
}

ALWAYS_INLINE struct wire_probe load_probe(uint16_t number)
{
	struct wire_probe probe;
	__atomic_load(&process.region->probes[number], &probe, __ATOMIC_RELAXED);
	return probe;
}

ALWAYS_INLINE bool is_wanted(struct wire_probe probe)
{
	const struct request *request = &thread.position.request;
	return request->recorded && wire_gate_admits(probe.gate, request->sample_depth);
}

ALWAYS_INLINE bool is_swift(void)
{
	return has_room() && LIKELY(process.clock == WIRE_CLOCK_TSC);
}

ALWAYS_INLINE bool is_routine_call(const struct registers *registers)
{
	return is_swift() && LIKELY(thread.depth < DEPTH_MAX) &&
	       LIKELY(!thread.position.request.is_measured) &&
	       LIKELY(!has_frame_within(stack_of(registers)));
}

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
	close_frames_within(stack_of(registers));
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

__attribute__((noinline)) static void handle_any_return(const struct registers *registers)
{
	uint64_t stack = stack_of(registers);
	if (thread.awaited)
		stubs_call_keeping_vectors(
			advised_call_return,
			&(struct advised_call){ .stack = stack, .result = registers->rax });
	/* Several have this very stack pointer if one jumped to the next, as its tail call. */
	while (has_frame_within(stack)) {
		bool is_own = own_calls()->frames[thread.depth - 1].stack == stack;
		close_frame(is_own ? &registers->rax : NULL);
	}
	thread_release();
}

/* The innermost frame, if it is recorded and is all that ends here; or NULL. */
ALWAYS_INLINE const struct frame *routine_return(uint64_t stack)
{
	if (UNLIKELY(!thread.depth || thread.awaited) || !is_swift())
		return NULL;
	const struct frame *frame = &own_calls()->frames[thread.depth - 1];
	bool is_alone = thread.depth == 1 || frame[-1].stack > stack;
	bool is_plain = !frame->role && !frame->is_measured;
	return LIKELY(frame->stack == stack && is_alone && frame->span && is_plain) ? frame : NULL;
}

void probe_return(const struct registers *registers)
{
	if (!thread_acquire())
		return;
	const struct frame *frame = routine_return(stack_of(registers));
	if (!frame) {
		handle_any_return(registers);
		return;
	}
	thread.depth--;
	record_return(frame, __builtin_ia32_rdtsc(), &registers->rax);
	step_out_of(frame);
	thread_release();
}

ALWAYS_INLINE size_t return_stub_index(uint64_t address, uint64_t attempt)
{
	return ((address * 0x9e3779b97f4a7c15 >> 32) + attempt) % LAYOUT_RETURN_STUBS;
}

ALWAYS_INLINE uint64_t return_stub_at(size_t index)
{
	return (uintptr_t)stubs_for_returns + index * WIRE_STUB_BYTES;
}

/* 0 if the table is full. */
static uint64_t return_stub_for(uint64_t address)
{
	for (uint64_t attempt = 0; attempt < RETURN_STUB_TRIES; attempt++) {
		size_t index = return_stub_index(address, attempt);
		uint64_t *entry = &probe_return_addresses[index];
		if (UNLIKELY(!wire_load(entry)))
			__sync_bool_compare_and_swap(entry, 0, address);
		if (LIKELY(wire_load(entry) == address))
			return return_stub_at(index);
	}
	return 0;
}

ALWAYS_INLINE bool is_stub(uint64_t address)
{
	return address - (uintptr_t)stubs_for_calls <
	       (WIRE_SLOTS + LAYOUT_RETURN_STUBS) * WIRE_STUB_BYTES;
}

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
		close_frames_within(stack_of(registers) - has_stub);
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
