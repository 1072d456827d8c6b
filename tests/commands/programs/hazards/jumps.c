#include <setjmp.h>
#include <signal.h>
#include <ucontext.h>

#include "hazards.h"

#define ROUNDS 200 /* more than the frames that the agent keeps */
#define STACK_BYTES 65536

static jmp_buf landing;
static sigjmp_buf signal_landing;

KEPT static void jump_back(long value)
{
	if (opaque(value))
		longjmp(landing, (int)value);
}

KEPT static long descend_and_jump(long value)
{
	jump_back(value);
	return opaque(0) + 1;
}

CASE(longjmp)
{
	static int landings;
	if (setjmp(landing))
		landings++;
	if (landings < ROUNDS)
		CHECK(descend_and_jump(landings + 1) < 0);
	CHECK(landings == ROUNDS);
}

static void jump_from_handler(int number)
{
	siglongjmp(signal_landing, (int)opaque(number));
}

KEPT static long raise_and_jump(void)
{
	return raise(SIGUSR1) + opaque(1);
}

CASE(siglongjmp)
{
	static int landings;
	sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = jump_from_handler }, NULL);
	if (sigsetjmp(signal_landing, 1))
		landings++;
	if (landings < ROUNDS)
		CHECK(raise_and_jump() < 0);
	CHECK(landings == ROUNDS);
}

static ucontext_t scheduler, coroutines[2];
static long total;

KEPT static long yield(int self, long value)
{
	CHECK(swapcontext(&coroutines[self], &scheduler) == 0);
	return opaque(value);
}

KEPT static void count_up(int self)
{
	for (long value = 1; value <= ROUNDS; value++) {
		long resumed = yield(self, value);
		total += resumed * (self + 1);
	}
}

KEPT static void resume(int other)
{
	CHECK(swapcontext(&scheduler, &coroutines[other]) == 0);
}

/* One stack lies far below the scheduler's frames, and one above them. */
CASE(swapcontext)
{
	static char low_stack[STACK_BYTES];
	char high_stack[STACK_BYTES];
	for (int i = 0; i < 2; i++) {
		CHECK(getcontext(&coroutines[i]) == 0);
		coroutines[i].uc_stack =
			(stack_t){ i ? high_stack : low_stack, .ss_size = STACK_BYTES };
		coroutines[i].uc_link = &scheduler;
		makecontext(&coroutines[i], (void (*)(void))count_up, 1, i);
	}
	for (int turn = 0; turn < 2 * (ROUNDS + 1); turn++)
		resume(turn % 2);
	CHECK(total == 3L * ROUNDS * (ROUNDS + 1) / 2);
}
