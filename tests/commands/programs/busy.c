/* busy PORT [family]
 *
 * A server that is hard to stop safely: its threads allocate all the time, and wait in epoll_wait()
 * without retrying. It answers "SUM n" with the sum of the numbers below n, and exits at the first
 * thing that goes wrong. With `family`, it also keeps forking workers, half of which exec. */
#include <arpa/inet.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define SERVING_THREADS 3
#define CHURNING_THREADS 2
#define WORKERS 4
#define WORKER_ROUNDS_MAX 1024
#define REST_US 200
#define KEPT __attribute__((noinline))

struct node {
	struct node *next;
	unsigned long value;
	char padding[];
};

static int listener;

static void require(int holds, const char *what)
{
	if (holds)
		return;
	fprintf(stderr, "busy: %s: %s\n", what, strerror(errno));
	_exit(1);
}

KEPT static struct node *build_list(unsigned long count)
{
	struct node *list = NULL;
	for (unsigned long value = 0; value < count; value++) {
		struct node *node = malloc(sizeof(*node) + value * 97 % 3000);
		require(node != NULL, "malloc");
		*node = (struct node){ list, value };
		list = node;
	}
	return list;
}

KEPT static unsigned long consume_list(struct node *list)
{
	unsigned long sum = 0;
	while (list) {
		struct node *next = list->next;
		sum += list->value;
		free(list);
		list = next;
	}
	return sum;
}

KEPT static unsigned long sum_below(unsigned long count)
{
	unsigned long sum = consume_list(build_list(count));
	require(sum == count * (count - 1) / 2, "a wrong sum");
	return sum;
}

KEPT static void answer(int poller, int connection)
{
	char text[64] = "";
	ssize_t length = read(connection, text, sizeof(text) - 1);
	require(length >= 0 || errno == ECONNRESET, "read");
	if (length <= 0) {
		epoll_ctl(poller, EPOLL_CTL_DEL, connection, NULL); /* a worker may hold a copy */
		close(connection);
		return;
	}
	unsigned long sum = sum_below(strtoul(text + strlen("SUM "), NULL, 10));
	length = snprintf(text, sizeof(text), "%lu\n", sum);
	require(send(connection, text, length, MSG_NOSIGNAL) == length, "send");
}

static void watch(int poller, int fd)
{
	struct epoll_event event = { .events = EPOLLIN, .data.fd = fd };
	require(epoll_ctl(poller, EPOLL_CTL_ADD, fd, &event) == 0, "epoll_ctl");
}

static void *serve(void *unused)
{
	int poller = epoll_create1(EPOLL_CLOEXEC);
	watch(poller, listener);
	for (;;) {
		struct epoll_event event;
		require(epoll_wait(poller, &event, 1, -1) == 1, "epoll_wait");
		if (event.data.fd != listener) {
			answer(poller, event.data.fd);
			continue;
		}
		int connection = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
		require(connection >= 0 || errno == EAGAIN, "accept4");
		if (connection >= 0)
			watch(poller, connection);
	}
	return unused;
}

static void churn_for(unsigned long rounds)
{
	for (unsigned long round = 0; round < rounds; round++) {
		sum_below(500 + round % 500);
		require(usleep(REST_US) == 0, "usleep");
	}
}

static void *churn(void *unused)
{
	churn_for(-1UL);
	return unused;
}

/* Some are gone at once, and some live long enough to be found. */
static void work(void)
{
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	churn_for(WORKER_ROUNDS_MAX >> getpid() % 8);
}

static void start_worker(const char *program, int execs)
{
	pid_t pid = fork();
	require(pid >= 0, "fork");
	if (pid)
		return;
	work();
	if (execs)
		require(execl(program, program, "worker", NULL) == 0, "execl");
	_exit(0);
}

static void keep_family(const char *program)
{
	for (unsigned long started = 0;; started++) {
		int status = 0;
		require(started < WORKERS || (wait(&status) > 0 && status == 0), "a worker failed");
		start_worker(program, started % 2 == 0);
	}
}

static void listen_on(int port)
{
	struct sockaddr_in address = { AF_INET, htons(port),
		                       .sin_addr = { htonl(INADDR_LOOPBACK) } };
	listener = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
	require(bind(listener, (struct sockaddr *)&address, sizeof(address)) == 0, "bind");
	require(listen(listener, SOMAXCONN) == 0, "listen");
}

int main(int argc, char **argv)
{
	require(argc > 1, "usage: busy PORT [family]");
	prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY); /* for Yama */
	if (strcmp(argv[1], "worker") == 0) {
		work();
		return 0;
	}

	listen_on((int)strtol(argv[1], NULL, 10));
	pthread_t thread;
	for (int i = 1; i < SERVING_THREADS + CHURNING_THREADS; i++)
		require(!pthread_create(&thread, NULL, i < SERVING_THREADS ? serve : churn, NULL),
		        "pthread_create");
	if (argc > 2)
		keep_family(argv[0]);
	serve(NULL);
}
