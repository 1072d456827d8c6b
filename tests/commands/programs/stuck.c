/* stuck PORT threads|loop|polling
 * stuck batch
 *
 * A server with a word for each way of not answering. It has a thread per connection, or one event
 * loop that sleeps or polls. Built with WITH_SDK, it says itself what its requests are. */
#include <arpa/inet.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <time.h>
#include <unistd.h>

#ifdef WITH_SDK
#include <pythia/pythia.h>
#endif

#define KEPT __attribute__((noinline))
#define DIGEST_ROUNDS 2000000
#define LONG_POLL_S 3600
#define REST_US 20000

static pthread_mutex_t accounts = PTHREAD_MUTEX_INITIALIZER, ledger = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t both_hold_one;
static atomic_bool is_released;
static volatile unsigned long sink;

static KEPT void digest(void)
{
	for (unsigned long i = 0; i < DIGEST_ROUNDS; i++)
		sink += i;
}

static KEPT void shuffle(void)
{
	for (unsigned long i = 0; i < DIGEST_ROUNDS; i++)
		sink ^= i;
}

static KEPT void converge(void)
{
	while (!is_released) {
		digest();
		shuffle();
	}
}

/* No sample ever finds this one outside its helper. */
static KEPT void rehash(void)
{
	while (!is_released)
		digest();
}

static KEPT void await_flag(void)
{
	while (!is_released)
		usleep(REST_US);
}

static KEPT void transfer(pthread_mutex_t *first, pthread_mutex_t *second)
{
	pthread_mutex_lock(first);
	pthread_barrier_wait(&both_hold_one);
	pthread_mutex_lock(second);
	pthread_mutex_unlock(second);
	pthread_mutex_unlock(first);
}

static KEPT void with_accounts(void (*work)(void))
{
	pthread_mutex_lock(&accounts);
	work();
	pthread_mutex_unlock(&accounts);
}

static KEPT void ask_peer(void)
{
	int ends[2];
	char answer;
	if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) || read(ends[0], &answer, 1) < 0)
		abort();
}

static KEPT void await_news(void)
{
	pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	pthread_cond_t news = PTHREAD_COND_INITIALIZER;
	struct timespec deadline = { .tv_sec = time(NULL) + LONG_POLL_S };
	pthread_mutex_lock(&lock);
	pthread_cond_timedwait(&news, &lock, &deadline);
	pthread_mutex_unlock(&lock);
}

static KEPT void stream(int fd)
{
	if (send(fd, "first\n", strlen("first\n"), MSG_NOSIGNAL) > 0)
		await_flag();
}

static void *compact(void *unused)
{
	while (!is_released)
		sink++;
	return unused;
}

/* The second word decides, so that all requests can be of one type. */
static KEPT void act(int fd, const char *request)
{
	pthread_t thread;
	if (strstr(request, " converge"))
		converge();
	else if (strstr(request, " rehash"))
		rehash();
	else if (strstr(request, " flag"))
		await_flag();
	else if (strstr(request, " debit"))
		transfer(&accounts, &ledger);
	else if (strstr(request, " credit"))
		transfer(&ledger, &accounts);
	else if (strstr(request, " locked"))
		with_accounts(await_flag);
	else if (strstr(request, " peer"))
		ask_peer();
	else if (strstr(request, " news"))
		await_news();
	else if (strstr(request, " stream"))
		stream(fd);
	else if (strstr(request, " compact"))
		pthread_create(&thread, NULL, compact, NULL);
	else if (strstr(request, " release"))
		is_released = true;
}

/* Returns false once the client has gone. */
static KEPT bool serve_request(int fd)
{
	char request[256] = "";
	for (size_t length = 0; !strchr(request, '\n');) {
		ssize_t more = recv(fd, request + length, sizeof(request) - 1 - length, 0);
		if (more <= 0)
			return false;
		length += more;
	}
#ifdef WITH_SDK
	PYTHIA_SERVER(span, "order", NULL);
#endif
	act(fd, request);
	return send(fd, "ok\n", strlen("ok\n"), MSG_NOSIGNAL) > 0;
}

static void *serve_connection(void *context)
{
	int fd = *(int *)context;
	free(context);
	while (serve_request(fd))
		continue;
	close(fd);
	return NULL;
}

static void serve_by_threads(int listener)
{
	for (;;) {
		int *fd = malloc(sizeof(*fd));
		pthread_t thread;
		if (!fd || (*fd = accept(listener, NULL, NULL)) < 0 ||
		    pthread_create(&thread, NULL, serve_connection, fd))
			abort();
		pthread_detach(thread);
	}
}

static void watch(int events, int fd)
{
	epoll_ctl(events, EPOLL_CTL_ADD, fd, &(struct epoll_event){ EPOLLIN, .data.fd = fd });
}

static void serve_by_events(int listener, int timeout_ms)
{
	int events = epoll_create1(0);
	watch(events, listener);
	for (;;) {
		struct epoll_event event;
		if (epoll_wait(events, &event, 1, timeout_ms) < 1)
			continue;
		if (event.data.fd == listener)
			watch(events, accept(listener, NULL, NULL));
		else if (!serve_request(event.data.fd))
			close(event.data.fd);
	}
}

int main(int count, char **words)
{
	if (count < 3) {
		converge();
		return 0;
	}
	struct sockaddr_in address = { AF_INET, htons(strtoul(words[1], NULL, 10)),
		                       .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
	int listener = socket(AF_INET, SOCK_STREAM, 0);
	if (bind(listener, (struct sockaddr *)&address, sizeof(address)) ||
	    listen(listener, SOMAXCONN))
		return 1;
	pthread_barrier_init(&both_hold_one, NULL, 2);
	if (strcmp(words[2], "threads") == 0)
		serve_by_threads(listener);
	else
		serve_by_events(listener, strcmp(words[2], "polling") == 0 ? 0 : -1);
}
