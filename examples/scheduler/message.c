#include "message.h"

#include <err.h>
#include <errno.h>
#include <netinet/in.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

void endpoint_open(struct endpoint *endpoint, int family)
{
	struct sockaddr_in any_port = { .sin_family = family };
	any_port.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
	/* A Unix socket that is bound to its family alone is given a name. */
	socklen_t size = family == AF_INET ? sizeof(any_port) : sizeof(sa_family_t);

	endpoint->listener = socket(family, SOCK_STREAM, 0);
	endpoint->address_size = sizeof(endpoint->address);
	if (endpoint->listener < 0 ||
	    bind(endpoint->listener, (struct sockaddr *)&any_port, size) ||
	    listen(endpoint->listener, SOMAXCONN) ||
	    getsockname(endpoint->listener, (struct sockaddr *)&endpoint->address,
	                &endpoint->address_size))
		err(1, "cannot listen");
}

void endpoint_stop(const struct endpoint *endpoint)
{
	shutdown(endpoint->listener, SHUT_RDWR);
}

void endpoint_serve(const struct endpoint *endpoint, request_handler *handle, void *context)
{
	for (;;) {
		int connection = accept(endpoint->listener, NULL, NULL);
		if (connection < 0 && errno == EINTR)
			continue;
		if (connection < 0)
			return;
		message_answer(connection, handle, context);
		close(connection);
	}
}

int endpoint_call(const struct endpoint *endpoint, const struct message *request)
{
	int connection = socket(endpoint->address.ss_family, SOCK_STREAM, 0);
	if (connection < 0)
		return FAILED;
	int reply = FAILED;
	if (!connect(connection, (const struct sockaddr *)&endpoint->address,
	             endpoint->address_size))
		reply = message_call(connection, request);
	close(connection);
	return reply;
}

static bool send_line(int connection, const struct message *message)
{
	size_t length = strlen(message->text);
	return send(connection, message->text, length, MSG_NOSIGNAL) == (ssize_t)length;
}

static bool receive_line(int connection, struct message *message)
{
	size_t length = 0;
	while (!length || message->text[length - 1] != '\n') {
		ssize_t count = read(connection, message->text + length,
		                     sizeof(message->text) - 1 - length);
		if (count <= 0)
			return false;
		length += count;
	}
	message->text[length] = '\0';
	return true;
}

int message_call(int connection, const struct message *request)
{
	struct message reply;
	int number = FAILED;
	if (send_line(connection, request) && receive_line(connection, &reply))
		sscanf(reply.text, "OK %d", &number);
	return number;
}

void message_answer(int connection, request_handler *handle, void *context)
{
	struct message request;
	if (!receive_line(connection, &request))
		return;
	struct message reply = { "FAILED\n" };
	int number = handle(&request, context);
	if (number != FAILED)
		snprintf(reply.text, sizeof(reply.text), "OK %d\n", number);
	if (!send_line(connection, &reply))
		warn("cannot reply");
}
