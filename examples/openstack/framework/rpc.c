#include "framework/rpc.h"

#include <err.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

/* Both ends are one program, so a call travels as it lies in memory. The reply is a byte. */
struct call {
	char method[32];
	char traceparent[PYTHIA_TRACEPARENT_SIZE];
	struct request request;
};

static bool send_all(int connection, const void *bytes, size_t size)
{
	return send(connection, bytes, size, MSG_NOSIGNAL) == (ssize_t)size;
}

static bool receive_all(int connection, void *bytes, size_t size)
{
	return recv(connection, bytes, size, MSG_WAITALL) == (ssize_t)size;
}

/* The calling side. */

static int take_connection(struct service *service)
{
	pthread_mutex_lock(&service->lock);
	int connection = service->idle_count ? service->idle[--service->idle_count] : -1;
	pthread_mutex_unlock(&service->lock);
	if (connection >= 0)
		return connection;

	connection = socket(AF_INET, SOCK_STREAM, 0);
	if (connection < 0)
		return -1;
	if (connect(connection, (struct sockaddr *)&service->address, sizeof(service->address))) {
		close(connection);
		return -1;
	}
	return connection;
}

static void return_connection(struct service *service, int connection)
{
	pthread_mutex_lock(&service->lock);
	if (service->idle_count < RPC_MAX_IDLE)
		service->idle[service->idle_count++] = connection;
	else
		close(connection);
	pthread_mutex_unlock(&service->lock);
}

static bool exchange(struct service *service, const char *method, struct call *call)
{
	snprintf(call->method, sizeof(call->method), "%s", method);
	int connection = take_connection(service);
	if (connection < 0)
		return false;

	char succeeded = false;
	if (send_all(connection, call, sizeof(*call)) && receive_all(connection, &succeeded, 1))
		return_connection(service, connection);
	else
		close(connection);
	return succeeded;
}

bool rpc_call(struct service *service, const char *method, const struct request *request)
{
	PYTHIA_CLIENT(span, "rpc call");
	struct call call = { .request = *request };
	pythia_traceparent(call.traceparent);
	bool succeeded = exchange(service, method, &call);
	if (!succeeded)
		pythia_fail(&span);
	return succeeded;
}

bool rpc_call_as_user(struct service *service, const char *method, const struct request *request)
{
	struct call call = { .request = *request };
	return exchange(service, method, &call);
}

/* The answering side. */

static const struct service *served; /* a process runs one service */

static bool dispatch(const struct call *call)
{
	for (const struct rpc_method *method = served->methods; method->name; method++) {
		if (strncmp(method->name, call->method, sizeof(call->method)) == 0)
			return method->handle(&call->request);
	}
	return false;
}

static bool continue_request(struct call *call)
{
	call->traceparent[sizeof(call->traceparent) - 1] = '\0';
	PYTHIA_SERVER(span, "rpc handler", call->traceparent);
	bool succeeded = dispatch(call);
	if (!succeeded)
		pythia_fail(&span);
	return succeeded;
}

static void *answer_calls(void *argument)
{
	int connection = (int)(intptr_t)argument;
	struct call call;
	while (receive_all(connection, &call, sizeof(call))) {
		bool succeeded = served->is_public ? dispatch(&call) : continue_request(&call);
		if (!send_all(connection, &succeeded, 1))
			break;
	}
	close(connection);
	return NULL;
}

static void *accept_connections(void *unused __attribute__((unused)))
{
	for (;;) {
		intptr_t connection = accept(served->listener, NULL, NULL);
		if (connection >= 0) /* NOLINTNEXTLINE(performance-no-int-to-ptr): a descriptor */
			thread_detach(answer_calls, (void *)connection);
		else if (errno != EINTR && errno != ECONNABORTED)
			err(EXIT_FAILURE, "%s cannot accept a connection", served->name);
	}
	return NULL;
}

void rpc_serve(struct service *service)
{
	served = service;
	thread_detach(accept_connections, NULL);
}

void rpc_listen(struct service *service)
{
	pthread_mutex_init(&service->lock, NULL);
	service->address.sin_family = AF_INET;
	service->address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
	struct sockaddr *address = (struct sockaddr *)&service->address;
	socklen_t size = sizeof(service->address);

	service->listener = socket(AF_INET, SOCK_STREAM, 0);
	if (service->listener < 0 || bind(service->listener, address, size) ||
	    listen(service->listener, SOMAXCONN) || getsockname(service->listener, address, &size))
		err(EXIT_FAILURE, "%s cannot listen on loopback", service->name);
}
