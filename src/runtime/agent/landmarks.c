#include "runtime/agent/landmarks.h"

#include <string.h>

#define PAGE_BYTES_MIN ((uintptr_t)4096)

struct wire_landmark landmarks[WIRE_LANDMARK_COUNT];
static uint32_t is_claimed;

/* Nothing says where a stack ends, so each page is tried first. */
__attribute__((noinline)) static void mark(struct wire_landmark *landmark)
{
	const uint64_t *frame = __builtin_frame_address(0);
	const char *stack = (const char *)&frame[2];
	landmark->frame_pointer = frame[0];
	landmark->pc = (uintptr_t)__builtin_return_address(0);
	landmark->sp = (uintptr_t)stack;

	size_t length = 0;
	size_t step = PAGE_BYTES_MIN - landmark->sp % PAGE_BYTES_MIN;
	for (; length + step <= WIRE_LANDMARK_BYTES && agent_can_read(stack + length, step);
	     length += step, step = PAGE_BYTES_MIN)
		memcpy(landmark->bytes + length, stack + length, step);
	wire_store(&landmark->length, length);
}

void landmarks_mark_read(void)
{
	if (!wire_claim(&is_claimed, 1))
		return;
	mark(&landmarks[WIRE_LANDMARK_READ]);
	thread.owes_landmark = true;
}

void landmarks_mark_wait(void)
{
	thread.owes_landmark = false;
	mark(&landmarks[WIRE_LANDMARK_WAIT]);
}
