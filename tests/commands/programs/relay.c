/* relay WAY PORT: serves "GET /job/ID" on one connection after another, and has work(ID) done by
 * another thread or process, which it reaches in the given way. */
#include <arpa/inet.h>
#include <limits.h>
#include <pthread.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#define JOB_THAT_DAWDLES 665
#define JOB_THAT_CRASHES 666
#define JOB_THAT_HANGS 667
#define FUNCTION __attribute__((noinline))

FUNCTION void work(int id);
FUNCTION void queue_push(int *queue, int *item);
FUNCTION int *queue_pop(int *queue);

static const char *own_path;
static int to_worker, from_worker;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static int *waiting_job;

void work(int id)
{
	if (id == JOB_THAT_CRASHES)
		raise(SIGKILL);
	if (id == JOB_THAT_DAWDLES)
		usleep(50000);
	usleep(id == JOB_THAT_HANGS ? UINT_MAX : 200);
}

static void check(int failed, const char *what)
{
	if (failed) {
		perror(what);
		exit(1);
	}
}

static int listen_at(int type, int port)
{
	struct sockaddr_in address = { AF_INET, htons(port),
		                       .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
	int fd = socket(AF_INET, type, 0);
	check(fd < 0 || bind(fd, (struct sockaddr *)&address, sizeof(address)) ||
	              (type == SOCK_STREAM && listen(fd, 64)),
	      "listen");
	return fd;
}

static int connect_to(int listener, int type)
{
	struct sockaddr_storage address = { 0 };
	socklen_t size = sizeof(address);
	getsockname(listener, (struct sockaddr *)&address, &size);
	int fd = socket(address.ss_family, type, 0);
	check(fd < 0 || connect(fd, (struct sockaddr *)&address, size), "connect");
	return fd;
}

static void serve_jobs(int in, int out, int type)
{
	char text[32];
	struct sockaddr_storage from;
	for (;;) {
		socklen_t size = sizeof(from);
		ssize_t length = type == SOCK_DGRAM ? recvfrom(in, text, sizeof(text), 0,
		                                               (struct sockaddr *)&from, &size)
		                                    : read(in, text, sizeof(text));
		if (length <= 0)
			exit(0);
		work((int)strtol(text + strlen("WORK "), NULL, 10));
		check((type == SOCK_DGRAM ? sendto(out, "OK", 2, 0, (struct sockaddr *)&from, size)
		                          : write(out, "OK", 2)) < 0,
		      "answer");
	}
}

static int unix_listener(void)
{
	int fd = socket(AF_UNIX, SOCK_STREAM, 0);
	struct sockaddr_un any = { .sun_family = AF_UNIX };
	check(fd < 0 || bind(fd, (struct sockaddr *)&any, sizeof(any.sun_family)) || listen(fd, 1),
	      "listen");
	return fd;
}

static void start_worker_process(const char *way)
{
	int type = strcmp(way, "udp") == 0 ? SOCK_DGRAM : SOCK_STREAM;
	int down[2], up[2];
	if (strcmp(way, "pipe") == 0) {
		check(pipe(down) || pipe(up), "pipe");
	} else if (strcmp(way, "pair") == 0) {
		check(socketpair(AF_UNIX, type, 0, down), "socketpair");
		up[0] = down[1];
		up[1] = down[0];
	} else {
		int listener = strcmp(way, "unix") == 0 ? unix_listener() : listen_at(type, 0);
		up[0] = down[1] = connect_to(listener, type);
		up[1] = down[0] = type == SOCK_DGRAM ? listener : accept(listener, NULL, NULL);
	}
	if (fork() == 0)
		serve_jobs(down[0], up[1], type);
	to_worker = down[1];
	from_worker = up[0];
}

void queue_push(int *queue, int *item)
{
	pthread_mutex_lock(&lock);
	waiting_job = item;
	++*queue;
	pthread_cond_broadcast(&changed);
	pthread_mutex_unlock(&lock);
}

int *queue_pop(int *queue)
{
	pthread_mutex_lock(&lock);
	while (!*queue)
		pthread_cond_wait(&changed, &lock);
	--*queue;
	int *item = waiting_job;
	pthread_mutex_unlock(&lock);
	return item;
}

static void reply(int connection)
{
	static const char text[] = "HTTP/1.1 204 No Content\r\n\r\n";
	check(write(connection, text, strlen(text)) < 0, "reply");
}

/* An item is the job's id and its connection. */
static void *work_queue(void *queue)
{
	for (;;) {
		int *item = queue_pop(queue);
		int connection = item[1];
		work(item[0]);
		reply(connection);
	}
	return NULL;
}

static void *work_once(void *id)
{
	work(*(int *)id);
	return NULL;
}

static void delegate(const char *way, int id)
{
	char text[32];
	int length = snprintf(text, sizeof(text), "WORK %d", id);
	char *const arguments[] = { "relay", "work", text + strlen("WORK "), NULL };
	pid_t child = 0;
	if (strcmp(way, "thread") == 0) {
		pthread_t thread;
		pthread_create(&thread, NULL, work_once, &id);
		pthread_join(thread, NULL);
	} else if (strcmp(way, "spawn") == 0) {
		check(posix_spawn(&child, own_path, NULL, NULL, arguments, environ), "spawn");
	} else if (to_worker) {
		check(write(to_worker, text, length + 1) < 0 ||
		              read(from_worker, text, sizeof(text)) <= 0,
		      "call");
	} else if ((child = fork()) == 0) {
		if (strcmp(way, "exec") == 0)
			execv(own_path, arguments);
		work(id);
		_exit(0);
	}
	if (child)
		waitpid(child, NULL, 0);
}

int main(int argc, char **argv)
{
	check(argc != 3, "usage");
	own_path = argv[0];
	const char *way = argv[1];
	int number = (int)strtol(argv[2], NULL, 10);
	static int queue, item[2];
	pthread_t pool;
	if (strcmp(way, "work") == 0) {
		work(number);
		return 0;
	}
	if (strcmp(way, "queue") == 0)
		pthread_create(&pool, NULL, work_queue, &queue);
	else if (strstr("tcp udp unix pair pipe", way))
		start_worker_process(way);

	int listener = listen_at(SOCK_STREAM, number);
	for (int connection; (connection = accept(listener, NULL, NULL)) >= 0; close(connection)) {
		for (char request[1024] = ""; read(connection, request, sizeof(request) - 1) > 0;) {
			item[0] = (int)strtol(request + strlen("GET /job/"), NULL, 10);
			item[1] = connection;
			if (strcmp(way, "queue") == 0) {
				queue_push(&queue, item);
				continue;
			}
			delegate(way, item[0]);
			reply(connection);
		}
	}
	return 1;
}
