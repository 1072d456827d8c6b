#include "inject/safe_point.h"

#include <linux/rseq.h>
#include <sys/ptrace.h>
#include <ucontext.h>

#include "inject/unwind.h"
#include "inject/x86_64/system_calls.h"

#define ROOM_FOR_FRAMES_BYTES (16 << 10)
#define ROOM_FOR_FUNCTIONS_BYTES (48 << 10)
/* Of libc, under main() or a thread's function. More are exit() or a destructor's caller. */
#define START_UP_FRAMES 2

const char safe_point_asleep_in_handler[] =
	"sleeps in a signal handler, or was forked by one, that may have interrupted the C library "
	"or an allocator, or has a stack of its own";

enum owner {
	OWNER_APPLICATION,
	OWNER_LIBC,
	OWNER_LOADER,
	OWNER_ALLOCATOR,
	OWNER_AGENT,
};

/* Frames with no signal frame among them. */
struct stretch {
	const uint64_t *addresses; /* innermost first */
	size_t depth;
	bool is_idle;       /* its innermost frames wait on the application's behalf */
	bool starts_thread; /* its outermost frame is the thread's first */
};

/* A coroutine's stack may be any piece of the heap, so nothing is known of one without a guard. */
static uint64_t stack_room(const struct tracee *thread, uint64_t main_stack_limit)
{
	const struct maps *maps = &thread->target->maps;
	uint64_t sp = registers_sp(&thread->registers);
	const struct mapping *stack = maps_at(maps, sp);
	if (!stack)
		return 0;
	if (strcmp(stack->name, "[stack]") == 0)
		return main_stack_limit - MIN(main_stack_limit, stack->end - sp);
	const struct mapping *below = maps_at(maps, stack->start - 1);
	bool has_guard = below && !below->protection;
	bool is_own = thread->tid != thread->target->pid &&
	              maps_at(maps, registers_thread_pointer(&thread->registers)) == stack;
	return has_guard || is_own ? sp - stack->start : 0;
}

/* The kernel aborts a restartable sequence that was interrupted, but not if we lead it away. */
static bool is_in_restartable_sequence(const struct tracee *thread)
{
	struct __ptrace_rseq_configuration area = { 0 };
	ptrace(PTRACE_GET_RSEQ_CONFIGURATION, thread->tid, sizeof(area), &area);
	uint64_t address;
	struct rseq_cs sequence;
	if (!area.rseq_abi_pointer ||
	    target_read(thread->target, area.rseq_abi_pointer + offsetof(struct rseq, rseq_cs),
	                &address, sizeof(address)) ||
	    !address || target_read(thread->target, address, &sequence, sizeof(sequence)))
		return false;
	return registers_pc(&thread->registers) - sequence.start_ip < sequence.post_commit_offset;
}

static enum owner owner_of(const struct target *target, const struct mapped_module *libc,
                           uint64_t address)
{
	const struct mapped_module *mapped = target_module_at(target, address);
	if (!mapped)
		return OWNER_APPLICATION;
	if (mapped == libc)
		return OWNER_LIBC;
	if (mapped_export(mapped, "_rtld_global"))
		return OWNER_LOADER;
	if (mapped->is_program)
		return OWNER_APPLICATION;
	if (mapped_export(mapped, "malloc"))
		return OWNER_ALLOCATOR;
	return unwind_is_agent(mapped) ? OWNER_AGENT : OWNER_APPLICATION;
}

/* libc may hold a lock or be halfway through a change wherever it is on the stack, except where it
 * starts the thread, and where it waits on the application's behalf. */
static const char *frames_obstacle(const struct target *target, struct stretch stretch)
{
	const struct mapped_module *libc = target_libc(target);
	enum owner owners[UNWIND_DEPTH_MAX];
	for (size_t i = 0; i < stretch.depth; i++) {
		owners[i] = owner_of(target, libc, stretch.addresses[i]);
		if (owners[i] == OWNER_LOADER)
			return "is in the dynamic loader";
		if (owners[i] == OWNER_ALLOCATOR)
			return "is in an allocator";
	}
	size_t top = 0, bottom = stretch.depth;
	while (stretch.is_idle && top < bottom && owners[top] == OWNER_LIBC)
		top++;
	if (!stretch.is_idle && bottom && (owners[0] == OWNER_AGENT || owners[0] == OWNER_LIBC))
		return "is in the C library or in libpythia";
	if (stretch.starts_thread) {
		if (bottom > top && owners[bottom - 1] != OWNER_LIBC)
			bottom--; /* the program's entry point */
		for (size_t i = 0; i < START_UP_FRAMES && bottom > top; i++)
			bottom -= owners[bottom - 1] == OWNER_LIBC;
	}
	for (size_t i = top; i < bottom; i++) {
		if (owners[i] == OWNER_LIBC)
			return "is in a function that the C library called";
	}
	return NULL;
}

static bool has_own_allocator(const struct target *target)
{
	return mapped_export(&target->modules.items[0], "malloc");
}

/* Where programs take their signals on purpose. A frame does not keep the number of the system call
 * that its signal broke, so this goes by the function. */
static bool awaits_signals(const struct target *target, uint64_t pc)
{
	static const char *const functions[] = {
		"clock_nanosleep", "epoll_pwait", "epoll_pwait2", "epoll_wait",
		"pause",           "poll",        "ppoll",        "pselect",
		"pthread_sigmask", "select",      "sigsuspend",
	};
	const struct mapped_module *libc = target_libc(target);
	for (size_t i = 0; i < ARRAY_LEN(functions); i++) {
		if (module_export_covers(libc->module, functions[i], pc - libc->bias))
			return true;
	}
	return false;
}

/* Its size is not known from the mappings: it may even lie within the usual stack. */
static bool may_be_on_alternate_stack(const struct target *target, uint64_t context)
{
	stack_t alternate;
	return target_read(target, context + offsetof(ucontext_t, uc_stack), &alternate,
	                   sizeof(alternate)) ||
	       context - (uintptr_t)alternate.ss_sp < alternate.ss_size;
}

/* The index of the first from `start` on; else the stack's depth. */
static size_t find_signal_frame(const struct unwound *stack, size_t start)
{
	while (start < stack->depth && !stack->signal_contexts[start])
		start++;
	return start;
}

/* A handler that sleeps is as safe as all that lies interrupted beneath it. */
static bool handlers_are_safe(const struct target *target, const struct unwound *stack)
{
	if (!stack->is_complete || has_own_allocator(target))
		return false;
	for (size_t start = 0, end; start < stack->depth; start = end + 1) {
		end = find_signal_frame(stack, start);
		struct stretch stretch = {
			.addresses = &stack->addresses[start],
			.depth = end - start,
			.is_idle = !start || awaits_signals(target, stack->addresses[start]),
			.starts_thread = end == stack->depth,
		};
		if (frames_obstacle(target, stretch) ||
		    (!stretch.starts_thread &&
		     may_be_on_alternate_stack(target, stack->signal_contexts[end])))
			return false;
	}
	return true;
}

static const char *handler_obstacle(const struct tracee *thread, const struct unwound *stack)
{
	if (!system_call_was_idle(&thread->registers))
		return "is in a signal handler";
	return handlers_are_safe(thread->target, stack) ? NULL : safe_point_asleep_in_handler;
}

/* In a wrapper of libc's that the application itself has called, and so under none of its locks. */
static bool is_in_plain_io(const struct tracee *thread, const struct unwound *stack)
{
	const struct target *target = thread->target;
	return system_call_was_io(&thread->registers) && stack->is_complete && stack->depth > 1 &&
	       !has_own_allocator(target) &&
	       owner_of(target, target_libc(target), stack->addresses[1]) != OWNER_LIBC;
}

const char *safe_point_obstacle(const struct tracee *thread, enum thread_use use,
                                uint64_t main_stack_limit)
{
	struct target *target = thread->target;
	uint64_t needed = use == USE_FUNCTIONS ? ROOM_FOR_FUNCTIONS_BYTES : ROOM_FOR_FRAMES_BYTES;
	if (stack_room(thread, main_stack_limit) < needed)
		return "may have no room on its stack";
	if (is_in_restartable_sequence(thread))
		return "is in a restartable sequence";
	if (use == USE_FUNCTIONS && thread->is_job_stopped)
		return "is stopped";
	struct unwound stack;
	unwind_stopped(target, &thread->registers, &stack);
	if (find_signal_frame(&stack, 0) < stack.depth)
		return handler_obstacle(thread, &stack);
	if (use == USE_SYSTEM_CALLS)
		return NULL;
	bool is_idle = system_call_was_idle(&thread->registers) || is_in_plain_io(thread, &stack);
	if (!is_idle && !stack.is_complete)
		return "is busy, and its stack cannot be unwound";
	if (!is_idle && has_own_allocator(target))
		return "is busy in a program that has its own allocator";
	return frames_obstacle(target, (struct stretch){ stack.addresses, stack.depth, is_idle,
	                                                 stack.is_complete });
}
