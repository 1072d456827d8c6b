#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

#include "hazards.h"

#define SIGNALS 200
#define DELAY_MAX_NS 10000
#define SMALL_STACK_BYTES 8192 /* what SIGSTKSZ long was */

static int ends[2], own_ends[2];
static volatile sig_atomic_t handled;

KEPT static void echo_byte(const int pair[2], char sent)
{
	char received = 0;
	CHECK(write(pair[0], &sent, 1) == 1 && read(pair[1], &received, 1) == 1);
	CHECK(received == sent);
}

KEPT static double halve(double value)
{
	return value / (double)opaque(2);
}

static void on_signal(int number)
{
	int saved_errno = errno;
	echo_byte(ends, (char)handled);
	CHECK(halve(number) * 2 == number);
	handled++;
	errno = saved_errno;
}

static void prepare(int number, int flags)
{
	handled = 0;
	CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
	struct sigaction action = { .sa_handler = on_signal, .sa_flags = SA_RESTART | flags };
	CHECK(sigaction(number, &action, NULL) == 0);
}

/* The delays vary, so that signals land all over the probes and hooks. */
CASE(frequent_signals)
{
	timer_t timer;
	struct sigevent event = { .sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGPROF };
	prepare(SIGPROF, 0);
	CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, own_ends) == 0);
	CHECK(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
	for (int round = 0; round < SIGNALS; round++) {
		struct itimerspec soon = { .it_value.tv_nsec = 1 + round * 37 % DELAY_MAX_NS };
		CHECK(timer_settime(timer, 0, &soon, NULL) == 0);
		echo_byte(own_ends, (char)round);
		for (int calls = 0; handled == round; calls++)
			CHECK(calls > 4 || halve(calls) * 2 == calls);
	}
	CHECK(timer_delete(timer) == 0);
}

CASE(alternate_stack)
{
	size_t page = getpagesize();
	size_t size = SMALL_STACK_BYTES + sysconf(_SC_MINSIGSTKSZ);
	char *guard = mmap(NULL, page + size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	CHECK(guard != MAP_FAILED && mprotect(guard + page, size, PROT_READ | PROT_WRITE) == 0);
	CHECK(sigaltstack(&(stack_t){ guard + page, .ss_size = size }, NULL) == 0);
	prepare(SIGUSR2, SA_ONSTACK);
	for (int round = 1; round <= 10; round++)
		CHECK(raise(SIGUSR2) == 0 && handled == round);
}
