/* A server that does what each request says, and replies with what it found that to take: its
 * thread's id, its CPU time and its run-queue time in microseconds. rig.c passes it a
 * listening socket. It is built with and without the SDK, and the means to confine itself. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#ifdef WITH_SDK
#include <pythia/pythia.h>
#endif
#ifdef WITH_SECCOMP
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#endif

#include "worker.h"

#define KEPT __attribute__((noinline))
#define SOCKETS_MAX 3

struct request {
	int connection;
	char text[64];
};

static void require(int holds, const char *what)
{
	if (holds)
		return;
	perror(what);
	_exit(1);
}

static long cpu_us(void)
{
	struct timespec time;
	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
	return time.tv_sec * 1000000 + time.tv_nsec / 1000;
}

/* 0 if the kernel does not say. */
static long runqueue_us(void)
{
	char text[96] = "";
	int fd = open("/proc/thread-self/schedstat", O_RDONLY);
	if (fd < 0)
		return 0;
	require(read(fd, text, sizeof(text) - 1) > 0, "read");
	close(fd);
	return strtol(text + strcspn(text, " "), NULL, 10) / 1000;
}

KEPT static void spin(long us)
{
#ifdef WITH_SDK
	PYTHIA_SKELETON(span, "spin");
#endif
	for (long end_us = cpu_us() + us; cpu_us() < end_us;)
		continue;
}

static void touch_pages(void)
{
	size_t size = (size_t)TOUCHED_PAGES * getpagesize();
	char *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	require(pages != MAP_FAILED, "mmap");
	madvise(pages, size, MADV_NOHUGEPAGE);
	memset(pages, 1, size);
	munmap(pages, size);
}

/* Past the page cache, and back. */
static void store_and_load(void)
{
	static _Alignas(4096) char bytes[STORED_BYTES];
	require(pwrite(FILE_FD, bytes, STORED_BYTES, 0) == STORED_BYTES, "pwrite");
	require(pread(FILE_FD, bytes, LOADED_BYTES, 0) == LOADED_BYTES, "pread");
}

static void *hog(void *unused)
{
	for (;;)
		cpu_us();
	return unused;
}

static void share_processor_with_hog(void)
{
	cpu_set_t one;
	CPU_ZERO(&one);
	CPU_SET(sched_getcpu(), &one);
	require(sched_setaffinity(0, sizeof(one), &one) == 0, "sched_setaffinity");
	require(pthread_create(&(pthread_t){ 0 }, NULL, hog, NULL) == 0, "pthread_create");
}

static void forbid_getrusage(void)
{
#ifdef WITH_SECCOMP
	struct sock_filter code[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_getrusage, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};
	struct sock_fprog filter = { sizeof(code) / sizeof(*code), code };
	require(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0, "prctl");
	require(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0, "prctl");
#endif
}

KEPT static void obey(const char *text)
{
	errno = EDOM;
	spin(strstr(text, "SPIN") ? SPIN_US : 0);
	require(errno == EDOM, "errno has changed");
	if (strstr(text, "SLEEP"))
		usleep(SPIN_US);
	if (strstr(text, "TOUCH"))
		touch_pages();
	if (strstr(text, "STORE"))
		store_and_load();
	if (strstr(text, "CROWD"))
		share_processor_with_hog();
	/* Three call sites, none of which is too hot by itself. */
	const char *loop = strstr(text, "LOOP ");
	for (long rounds = loop ? strtol(loop + strlen("LOOP "), NULL, 10) : 0; rounds > 0;
	     rounds--) {
		spin(2);
		spin(2);
		spin(2);
	}
	if (strstr(text, "CONFINE"))
		forbid_getrusage();
}

/* A request that has no newline yet is answered when the rest has come. */
static void *answer(void *context)
{
#ifdef WITH_SDK
	PYTHIA_SERVER(span, "answer", NULL);
#endif
	const struct request *request = context;
	long waited_us = runqueue_us(), used_us = cpu_us();
	obey(request->text);
	used_us = cpu_us() - used_us;
	waited_us = runqueue_us() - waited_us;

	char reply[64];
	int length = snprintf(reply, sizeof(reply), "%d %ld %ld\n", gettid(), used_us, waited_us);
	if (strchr(request->text, '\n'))
		require(write(request->connection, reply, length) == length, "write");
	return NULL;
}

static void dispatch(struct request *request)
{
	if (strstr(request->text, "THREAD")) {
		pthread_t thread;
		require(pthread_create(&thread, NULL, answer, request) == 0, "pthread_create");
		pthread_join(thread, NULL);
	} else if (strstr(request->text, "FORK")) {
		if (fork() == 0)
			_exit(answer(request) != NULL);
		wait(NULL);
	} else {
		answer(request);
	}
}

int main(void)
{
	struct pollfd sockets[SOCKETS_MAX] = { { .fd = LISTENER_FD, .events = POLLIN } };
	for (nfds_t count = 1; poll(sockets, count, -1) > 0;) {
		for (nfds_t i = 1; i < count; i++) {
			struct request request = { .connection = sockets[i].fd };
			if (!sockets[i].revents)
				continue;
			if (read(request.connection, request.text, sizeof(request.text) - 1) <= 0)
				return 0;
			dispatch(&request);
		}
		if (sockets[0].revents && count < SOCKETS_MAX)
			sockets[count++] = (struct pollfd){ .fd = accept(LISTENER_FD, NULL, NULL),
				                            .events = POLLIN };
	}
	return 1;
}
