/* A server that stalls for 200 ms when a request's key tells it to, and is quick otherwise.
 *
 *     hiccups PORT|PATH loop|threads|pool
 *
 * It takes each read for one request, and answers as Redis would a SET. As in Redis, its event loop
 * reads in callbacks, then runs its timer, and only then sends the turn's replies. */
#include <netinet/in.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#ifdef WITH_SDK
#include <pythia/pythia.h>
#else
#define PYTHIA_SERVER(span, name, traceparent)
#endif

#define STALL_MS 200
#define CHORE_MS 10
#define EVENTS_MAX 256
#define POOL_THREADS 2
#define ARENA_BYTES (16 << 20)
#define CACHE_BYTES ((size_t)4 << 30)
#define PAGE_BYTES 4096

/* The barrier keeps a last call from becoming a jump, which would leave no frame. */
#define FUNCTION __attribute__((noinline)) static
#define KEEP_FRAME() __asm__ volatile("" ::: "memory")

static pthread_mutex_t ledger = PTHREAD_MUTEX_INITIALIZER;
static pthread_rwlock_t rates = PTHREAD_RWLOCK_INITIALIZER;
static sem_t audit_wanted, audit_begun;
static volatile bool is_expiry_due, is_snapshot_due;
static volatile unsigned long checksum;

/* By the thread's own clock, so that a busy machine takes nothing off a stall. */
FUNCTION double cpu_time_ms(void)
{
	struct timespec now;
	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

FUNCTION void rebuild_index(void)
{
	for (double end_ms = cpu_time_ms() + STALL_MS; cpu_time_ms() < end_ms;)
		checksum++;
}

FUNCTION void expire_sessions(void)
{
	for (double end_ms = cpu_time_ms() + STALL_MS; cpu_time_ms() < end_ms;) {
		for (unsigned i = 0; i < 100000; i++)
			checksum += i;
	}
}

FUNCTION void flush_journal(void)
{
	usleep(STALL_MS * 1000);
	KEEP_FRAME();
}

FUNCTION void do_chore(void)
{
	usleep(CHORE_MS * 1000);
	KEEP_FRAME();
}

FUNCTION void grow_arena(void)
{
	for (double end_ms = cpu_time_ms() + STALL_MS; cpu_time_ms() < end_ms;) {
		volatile char *arena = mmap(NULL, ARENA_BYTES, PROT_READ | PROT_WRITE,
		                            MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
		madvise((void *)arena, ARENA_BYTES, MADV_NOHUGEPAGE);
		for (size_t at = 0; at < ARENA_BYTES; at += PAGE_BYTES)
			arena[at] = 1;
		munmap((void *)arena, ARENA_BYTES);
	}
}

FUNCTION void *audit_ledger(void *unused)
{
	pthread_setname_np(pthread_self(), "auditor");
	while (sem_wait(&audit_wanted) == 0) {
		pthread_mutex_lock(&ledger);
		pthread_rwlock_wrlock(&rates);
		sem_post(&audit_begun);
		usleep(STALL_MS * 1000);
		pthread_rwlock_unlock(&rates);
		pthread_mutex_unlock(&ledger);
	}
	return unused;
}

FUNCTION void post_entry(void)
{
	sem_post(&audit_wanted);
	sem_wait(&audit_begun);
	pthread_mutex_lock(&ledger);
	pthread_mutex_unlock(&ledger);
	KEEP_FRAME();
}

FUNCTION void quote_rate(void)
{
	sem_post(&audit_wanted);
	sem_wait(&audit_begun);
	pthread_rwlock_rdlock(&rates);
	pthread_rwlock_unlock(&rates);
	KEEP_FRAME();
}

/* The child is left a zombie. */
FUNCTION void run_hook(void)
{
	pid_t child = fork();
	if (!child)
		_exit(usleep(STALL_MS * 1000));
	waitid(P_PID, child, &(siginfo_t){ 0 }, WEXITED | WNOWAIT);
	KEEP_FRAME();
}

FUNCTION void take_snapshot(void)
{
	pid_t child = fork();
	if (!child)
		_exit(0);
	KEEP_FRAME();
}

/* A fork takes as long as the page tables are large, and these need no memory behind them. */
FUNCTION void map_cache(void)
{
	volatile char *cache = mmap(NULL, CACHE_BYTES, PROT_READ | PROT_WRITE,
	                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	madvise((void *)cache, CACHE_BYTES, MADV_NOHUGEPAGE);
	cache[0] = 1;
	madvise((void *)cache, CACHE_BYTES, MADV_POPULATE_READ);
}

/* False once the client has gone. */
FUNCTION bool handle_request(int fd)
{
	char request[256];
	ssize_t length = read(fd, request, sizeof(request) - 1);
	if (length <= 0)
		return false;
	request[length] = '\0';
	PYTHIA_SERVER(span, "GET", NULL);
	if (strstr(request, "reindex"))
		rebuild_index();
	if (strstr(request, "flush"))
		flush_journal();
	if (strstr(request, "chore"))
		do_chore();
	if (strstr(request, "grow"))
		grow_arena();
	if (strstr(request, "post"))
		post_entry();
	if (strstr(request, "quote"))
		quote_rate();
	if (strstr(request, "hook"))
		run_hook();
	if (strstr(request, "cache"))
		map_cache();
	if (strstr(request, "snapshot"))
		is_snapshot_due = true;
	if (strstr(request, "expire"))
		is_expiry_due = true;
	return true;
}

static void reply(int fd)
{
	send(fd, "+OK\r\n", strlen("+OK\r\n"), MSG_NOSIGNAL);
}

static struct {
	int fd, listener;
	int owed[EVENTS_MAX], owed_count;
} loop;

FUNCTION void on_connection(int listener)
{
	int fd = accept(listener, NULL, NULL);
	epoll_ctl(loop.fd, EPOLL_CTL_ADD, fd, &(struct epoll_event){ EPOLLIN, .data.fd = fd });
}

FUNCTION void on_readable(int fd)
{
	if (handle_request(fd))
		loop.owed[loop.owed_count++] = fd;
	else
		close(fd);
}

FUNCTION void run_loop(int listener)
{
	static void (*volatile const callbacks[])(int) = { on_readable, on_connection };
	loop.fd = epoll_create1(0);
	epoll_ctl(loop.fd, EPOLL_CTL_ADD, listener,
	          &(struct epoll_event){ EPOLLIN, .data.fd = listener });
	for (;;) {
		struct epoll_event events[EVENTS_MAX];
		int count = epoll_wait(loop.fd, events, EVENTS_MAX, STALL_MS);
		for (int i = 0; i < count; i++)
			callbacks[events[i].data.fd == listener](events[i].data.fd);
		if (is_expiry_due)
			expire_sessions();
		if (is_snapshot_due)
			take_snapshot();
		is_expiry_due = is_snapshot_due = false;
		while (loop.owed_count)
			reply(loop.owed[--loop.owed_count]);
	}
}

FUNCTION void *serve_connection(void *client)
{
	int fd = (int)(long)client;
	while (handle_request(fd))
		reply(fd);
	close(fd);
	return NULL;
}

static struct {
	sem_t filled, emptied;
	void *client;
} handover;

FUNCTION void *work_in_pool(void *unused)
{
	while (sem_wait(&handover.filled) == 0) {
		void *client = handover.client;
		sem_post(&handover.emptied);
		serve_connection(client);
	}
	return unused;
}

static void spawn(void *(*routine)(void *), void *argument)
{
	pthread_t thread;
	if (pthread_create(&thread, NULL, routine, argument) == 0)
		pthread_detach(thread);
}

static void run_threads(int listener, bool has_pool)
{
	for (int i = 0; has_pool && i < POOL_THREADS; i++)
		spawn(work_in_pool, NULL);
	for (int fd; (fd = accept(listener, NULL, NULL)) >= 0;) {
		handover.client = (void *)(long)fd; /* NOLINT(performance-no-int-to-ptr) */
		if (has_pool) {
			sem_post(&handover.filled);
			sem_wait(&handover.emptied);
		} else {
			spawn(serve_connection, handover.client);
		}
	}
}

static int listen_on(const char *place)
{
	struct sockaddr_in port = { AF_INET, htons(strtol(place, NULL, 10)),
		                    .sin_addr = { htonl(INADDR_LOOPBACK) } };
	struct sockaddr_un path = { .sun_family = AF_UNIX };
	snprintf(path.sun_path, sizeof(path.sun_path), "%s", place);
	int fd = socket(port.sin_port ? AF_INET : AF_UNIX, SOCK_STREAM, 0);
	int failed = port.sin_port ? bind(fd, (struct sockaddr *)&port, sizeof(port))
	                           : bind(fd, (struct sockaddr *)&path, sizeof(path));
	return failed || listen(fd, SOMAXCONN) ? -1 : fd;
}

int main(int argc, char **argv)
{
	int listener = argc == 3 ? listen_on(argv[1]) : -1;
	if (listener < 0) {
		fputs("usage: hiccups PORT|PATH loop|threads|pool, with a place that is free\n",
		      stderr);
		return 2;
	}
	sem_init(&audit_wanted, 0, 0);
	sem_init(&audit_begun, 0, 0);
	sem_init(&handover.filled, 0, 0);
	sem_init(&handover.emptied, 0, 0);
	spawn(audit_ledger, NULL);
	if (strcmp(argv[2], "loop") == 0)
		run_loop(listener);
	else
		run_threads(listener, strcmp(argv[2], "pool") == 0);
	return 1;
}
