#include "runtime/agent/landmarks.h"

#include <pthread.h>
#include <string.h>
#include <sys/auxv.h>

static uint32_t is_claimed;

/* Above a thread's frames lies its handle, or else what the kernel gave the program. 0 if neither
 * is near: the stack is too deep, or a coroutine's. */
static size_t bytes_above(uintptr_t sp)
{
	uintptr_t to_handle = (uintptr_t)pthread_self() - sp;
	uintptr_t to_start = getauxval(AT_RANDOM) - sp;
	uintptr_t nearer = to_handle < to_start ? to_handle : to_start;
	return nearer <= WIRE_LANDMARK_BYTES ? nearer : 0;
}

__attribute__((noinline)) static void mark(struct wire_landmark *landmark)
{
	const uint64_t *frame = __builtin_frame_address(0);
	landmark->frame_pointer = frame[0];
	landmark->pc = (uintptr_t)__builtin_return_address(0);
	landmark->sp = (uintptr_t)&frame[2];
	size_t length = bytes_above(landmark->sp);
	if (!agent_can_read(&frame[2], length))
		return;
	memcpy(landmark->bytes, &frame[2], length);
	wire_store(&landmark->length, length);
}

void landmarks_mark_read(void)
{
	if (!wire_claim(&is_claimed, 1))
		return;
	mark(&agent.landmarks[WIRE_LANDMARK_READ]);
	thread.owes_landmark = true;
}

void landmarks_mark_wait(void)
{
	thread.owes_landmark = false;
	mark(&agent.landmarks[WIRE_LANDMARK_WAIT]);
}

bool landmarks_mark_fork(void)
{
	struct wire_landmark *landmark = &agent.landmarks[WIRE_LANDMARK_FORK];
	if (!__sync_bool_compare_and_swap(&landmark->pc, 0, 1))
		return false;
	mark(landmark);
	return true;
}

void landmarks_start_afresh(void)
{
	for (size_t kind = 0; kind < WIRE_LANDMARK_COUNT; kind++) {
		struct wire_landmark *landmark = &agent.landmarks[kind];
		if (landmark->pc)
			memset(landmark, 0,
			       offsetof(struct wire_landmark, bytes) + landmark->length);
	}
	wire_store(&is_claimed, 0);
}
