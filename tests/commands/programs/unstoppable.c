/* Calls count_me() ten times, and exits unless it has an argument. From before any library starts,
 * it has a child in its own memory for a while, so that Pythia's first try to patch it fails. */
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/wait.h>
#include <unistd.h>

#define CALLS 10
#define CHILD_LIFE_US 600000

static atomic_bool has_child;
static volatile long total;

void count_me(long amount);

__attribute__((noinline)) void count_me(long amount)
{
	total += amount;
}

static int linger(void *unused)
{
	(void)unused;
	has_child = true;
	return usleep(CHILD_LIFE_US);
}

static void *start_child(void *unused)
{
	static _Alignas(16) char stack[1 << 16];
	waitpid(clone(linger, stack + sizeof(stack), CLONE_VM | SIGCHLD, NULL), NULL, 0);
	return unused;
}

static void start_early(void)
{
	pthread_t thread;
	if (pthread_create(&thread, NULL, start_child, NULL))
		_exit(1);
	while (!has_child)
		sched_yield();
}

__attribute__((section(".preinit_array"), used)) static void (*const early)(void) = start_early;

int main(int argc, char **argv)
{
	for (long i = 0; i < CALLS; i++)
		count_me(i);
	(void)argv;
	return argc > 1 ? pause() : 0;
}
