/* styles PORT STYLE: one server in the styles that servers come in. A request is a line, and its
 * reply is that line again. "SLOW" sleeps in think(), and "HANG" never gets the lock in hang(). */
#include <arpa/inet.h>
#include <err.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <unistd.h>

#define FUNCTION __attribute__((noinline)) static
#define THINKING_US 30000
#define CLIENTS_MAX 16

struct job {
	int client;
	char line[60];
};

static volatile long total;
static pthread_mutex_t held_for_ever = PTHREAD_MUTEX_INITIALIZER;
static int jobs[2], results[2] = { -1, -1 };

FUNCTION void think(void)
{
	usleep(THINKING_US);
	total++;
}

FUNCTION void hang(void)
{
	pthread_mutex_lock(&held_for_ever);
	total++;
}

FUNCTION void handle(const struct job *job)
{
	if (strncmp(job->line, "SLOW", 4) == 0)
		think();
	if (strstr(job->line, "HANG"))
		hang();
	total++;
}

static int take(int client, struct job *job)
{
	*job = (struct job){ .client = client };
	return read(client, job->line, sizeof(job->line) - 1) > 0;
}

static void pass(int fd, const void *bytes, size_t size)
{
	if (write(fd, bytes, size) < 0)
		warn("write");
}

static void reply(const struct job *job)
{
	pass(job->client, job->line, strlen(job->line));
}

static void serve_by_forking(int listener)
{
	signal(SIGCHLD, SIG_IGN);
	for (int client; (client = accept(listener, NULL, NULL)) >= 0; close(client)) {
		if (fork())
			continue;
		for (struct job job; take(client, &job); reply(&job))
			handle(&job);
		exit(EXIT_SUCCESS);
	}
}

static void serve_by_polling(int listener)
{
	struct pollfd fds[CLIENTS_MAX] = { { .fd = listener, .events = POLLIN } };
	for (nfds_t count = 1; poll(fds, count, -1) > 0;) {
		for (nfds_t i = count; --i;) {
			struct job job;
			if (fds[i].revents && take(fds[i].fd, &job)) {
				handle(&job);
				reply(&job);
			} else if (fds[i].revents) {
				close(fds[i].fd);
				fds[i] = fds[--count];
			}
		}
		if (fds[0].revents && count < CLIENTS_MAX)
			fds[count++] =
				(struct pollfd){ accept(listener, NULL, NULL), .events = POLLIN };
	}
}

static void *work(void *unused)
{
	for (struct job job; read(jobs[0], &job, sizeof(job)) == sizeof(job);) {
		handle(&job);
		if (results[1] < 0)
			reply(&job);
		else
			pass(results[1], &job, sizeof(job));
	}
	return unused;
}

static void watch(int loop, int fd)
{
	epoll_ctl(loop, EPOLL_CTL_ADD, fd, &(struct epoll_event){ EPOLLIN, .data.fd = fd });
}

/* The loop reads. It also replies, if there is a pipe for results. */
static void serve_by_pool(int listener)
{
	pthread_t worker;
	if (pipe(jobs) || pthread_create(&worker, NULL, work, NULL))
		err(EXIT_FAILURE, "cannot start the pool");
	int loop = epoll_create1(0);
	watch(loop, listener);
	watch(loop, results[0]);
	for (struct epoll_event event; epoll_wait(loop, &event, 1, -1) > 0;) {
		struct job job;
		if (event.data.fd == listener)
			watch(loop, accept(listener, NULL, NULL));
		else if (event.data.fd == results[0] && read(results[0], &job, sizeof(job)) > 0)
			reply(&job);
		else if (take(event.data.fd, &job))
			pass(jobs[1], &job, sizeof(job));
		else
			close(event.data.fd);
	}
}

static void serve_datagrams(int socket)
{
	for (;;) {
		struct job job = { 0 };
		struct sockaddr_storage client;
		socklen_t size = sizeof(client);
		recvfrom(socket, job.line, sizeof(job.line) - 1, 0, (void *)&client, &size);
		handle(&job);
		sendto(socket, job.line, strlen(job.line), 0, (void *)&client, size);
	}
}

int main(int argc, char **argv)
{
	if (argc != 3)
		errx(EXIT_FAILURE, "takes PORT, and fork, poll, pool, results or datagrams");
	const char *style = argv[2];
	int type = strcmp(style, "datagrams") == 0 ? SOCK_DGRAM : SOCK_STREAM;
	struct sockaddr_in address = { AF_INET, htons(strtol(argv[1], NULL, 10)),
		                       .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
	int fd = socket(AF_INET, type, 0);
	if (bind(fd, (void *)&address, sizeof(address)) || (type == SOCK_STREAM && listen(fd, 8)) ||
	    (strcmp(style, "results") == 0 && pipe(results)))
		err(EXIT_FAILURE, "cannot serve");
	pthread_mutex_lock(&held_for_ever);

	if (type == SOCK_DGRAM)
		serve_datagrams(fd);
	else if (strcmp(style, "fork") == 0)
		serve_by_forking(fd);
	else if (strcmp(style, "poll") == 0)
		serve_by_polling(fd);
	else
		serve_by_pool(fd);
}
