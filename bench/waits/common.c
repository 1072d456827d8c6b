#include "common.h"

#include <err.h>
#include <errno.h>
#include <netinet/in.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

double parse_number(const char *name, const char *text, double least, double most)
{
	char *end = NULL;
	double number = strtod(text, &end);
	if (end == text || *end || !(number >= least && number <= most))
		errx(EXIT_USAGE, "%s is a number from %g to %g, not '%s'", name, least, most, text);
	return number;
}

int64_t now_us(void)
{
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

double draw_fraction(uint64_t *random)
{
	*random = scramble(scramble(*random));
	return (double)(*random >> 11) * 0x1p-53;
}

int64_t draw_around(uint64_t *random, int64_t mean)
{
	return mean * (0.75 + draw_fraction(random) / 2);
}

int64_t draw_rest_us(uint64_t *random, int64_t busy_us, double share)
{
	return draw_around(random, busy_us * (1 - share) / share);
}

void start_thread(void *(*run)(void *), void *argument)
{
	pthread_t thread;
	errno = pthread_create(&thread, NULL, run, argument);
	if (errno)
		err(EXIT_FAILURE, "cannot start a thread");
	pthread_detach(thread);
}

static struct sockaddr_in loopback(int port)
{
	return (struct sockaddr_in){
		.sin_family = AF_INET,
		.sin_port = htons(port),
		.sin_addr.s_addr = htonl(INADDR_LOOPBACK),
	};
}

int connect_to_loopback(int port)
{
	struct sockaddr_in address = loopback(port);
	int connection = socket(AF_INET, SOCK_STREAM, 0);
	if (connection < 0 || connect(connection, (struct sockaddr *)&address, sizeof(address)))
		err(EXIT_FAILURE, "cannot connect to port %d", port);
	return connection;
}

struct session {
	void (*serve)(int connection);
	int connection;
};

static void *run_session(void *argument)
{
	struct session *session = argument;
	session->serve(session->connection);
	close(session->connection);
	free(session);
	return NULL;
}

void serve_connections(void (*serve)(int connection))
{
	struct sockaddr_in address = loopback(0);
	socklen_t size = sizeof(address);
	int listener = socket(AF_INET, SOCK_STREAM, 0);
	if (listener < 0 || bind(listener, (struct sockaddr *)&address, size) ||
	    listen(listener, SOMAXCONN) ||
	    getsockname(listener, (struct sockaddr *)&address, &size))
		err(EXIT_FAILURE, "cannot listen on loopback");
	printf("%d\n", ntohs(address.sin_port));
	fflush(stdout);

	for (;;) {
		int connection = TEMP_FAILURE_RETRY(accept(listener, NULL, NULL));
		struct session *session = malloc(sizeof(*session));
		if (connection < 0 || !session)
			err(EXIT_FAILURE, "cannot accept a connection");
		*session = (struct session){ serve, connection };
		start_thread(run_session, session);
	}
}
