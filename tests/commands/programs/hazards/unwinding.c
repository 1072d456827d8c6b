#include <dlfcn.h>
#include <execinfo.h>
#include <pthread.h>
#include <semaphore.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "hazards.h"

#pragma GCC diagnostic ignored "-Wmissing-prototypes" /* dladdr() knows only exported functions */

#define FRAMES_MAX 64

static sem_t is_waiting;
static int ends[2], cleanups;

static void count_cleanup(void *unused)
{
	(void)unused;
	cleanups++;
}

KEPT static long wait_for_byte(void)
{
	char byte = 0;
	sem_post(&is_waiting);
	return opaque(read(ends[0], &byte, 1));
}

KEPT static void *wait_until_cancelled(void *unused)
{
	pthread_cleanup_push(count_cleanup, NULL);
	wait_for_byte();
	pthread_cleanup_pop(0);
	return unused;
}

CASE(cancellation)
{
	CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0 && sem_init(&is_waiting, 0, 0) == 0);
	for (int round = 1; round <= 10; round++) {
		pthread_t thread;
		void *result = NULL;
		CHECK(pthread_create(&thread, NULL, wait_until_cancelled, NULL) == 0);
		CHECK(sem_wait(&is_waiting) == 0 && pthread_cancel(thread) == 0);
		CHECK(pthread_join(thread, &result) == 0 && result == PTHREAD_CANCELED);
		CHECK(cleanups == round);
	}
}

/* Probes add frames of their own, but must hide none. */
KEPT long inner_frame(void)
{
	static const char *const wanted[] = { "inner_frame", "outer_frame", "main", "" };
	void *frames[FRAMES_MAX];
	int depth = backtrace(frames, FRAMES_MAX);
	long found = 0;
	for (int i = 0; i < depth; i++) {
		Dl_info info;
		if (dladdr(frames[i], &info) && info.dli_sname)
			found += strcmp(info.dli_sname, wanted[found]) == 0;
	}
	return depth < FRAMES_MAX ? found : -1;
}

KEPT long outer_frame(void)
{
	return opaque(inner_frame()) + 1;
}

CASE(backtrace)
{
	CHECK(outer_frame() == 4);
}
