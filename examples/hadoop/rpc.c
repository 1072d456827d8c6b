#include "rpc.h"

#include <err.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

/* Its body is the baggage, or else a packet. */
struct frame {
	struct range range;
	char traceparent[PYTHIA_TRACEPARENT_SIZE];
	uint32_t length;
	uint32_t is_packet;
};

static void send_frame(int connection, struct frame frame, const char *body)
{
	struct iovec parts[] = { { &frame, sizeof(frame) }, { (void *)body, frame.length } };
	struct msghdr message = { .msg_iov = parts, .msg_iovlen = 2 };
	if (sendmsg(connection, &message, MSG_NOSIGNAL) != (ssize_t)(sizeof(frame) + frame.length))
		err(EXIT_FAILURE, "cannot send");
}

static bool receive(int connection, void *bytes, size_t length)
{
	return !length || recv(connection, bytes, length, MSG_WAITALL) == (ssize_t)length;
}

/* False if the peer has hung up. The body gets a NUL. */
static bool receive_frame(int connection, struct frame *frame, char *body, size_t size)
{
	if (!receive(connection, frame, sizeof(*frame)) || frame->length >= size ||
	    !receive(connection, body, frame->length))
		return false;
	body[frame->length] = '\0';
	frame->traceparent[PYTHIA_TRACEPARENT_SIZE - 1] = '\0';
	return true;
}

static struct sockaddr_in loopback(uint16_t port)
{
	return (struct sockaddr_in){ AF_INET, htons(port),
		                     .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
}

static int open_socket(void)
{
	int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
	if (fd < 0 || setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){ 1 }, sizeof(int)))
		err(EXIT_FAILURE, "cannot open a socket");
	return fd;
}

struct variable {
	char name[32];
};

static struct variable port_variable(enum server server)
{
	struct variable variable;
	snprintf(variable.name, sizeof(variable.name), "HADOOP_PORT_%d", server);
	return variable;
}

void rpc_listen(int listeners[SERVER_COUNT])
{
	for (enum server server = 0; server < SERVER_COUNT; server++) {
		struct sockaddr_in address = loopback(0);
		int fd = listeners[server] = open_socket();
		if (bind(fd, (struct sockaddr *)&address, sizeof(address)) ||
		    listen(fd, SOMAXCONN) ||
		    getsockname(fd, (struct sockaddr *)&address, &(socklen_t){ sizeof(address) }))
			err(EXIT_FAILURE, "cannot listen");
		char port[8];
		snprintf(port, sizeof(port), "%d", ntohs(address.sin_port));
		setenv(port_variable(server).name, port, true);
	}
}

struct session {
	rpc_handler *handle;
	struct call call;
};

static void *answer_calls(void *context)
{
	struct session *session = context;
	struct call *call = &session->call;
	struct connections connections = { 0 };
	struct frame frame;
	while (receive_frame(call->connection, &frame, call->baggage, sizeof(call->baggage))) {
		call->range = frame.range;
		memcpy(call->traceparent, frame.traceparent, sizeof(call->traceparent));
		session->handle(&connections, call);
	}
	rpc_hang_up(&connections);
	close(call->connection);
	free(session);
	return NULL;
}

void rpc_serve(int listener, rpc_handler *handle)
{
	for (;;) {
		struct session *session = malloc(sizeof(*session));
		if (!session)
			err(EXIT_FAILURE, "cannot serve");
		session->handle = handle;
		session->call.connection = accept(listener, NULL, NULL);
		pthread_t thread;
		if (session->call.connection < 0 ||
		    pthread_create(&thread, NULL, answer_calls, session))
			err(EXIT_FAILURE, "cannot take a connection");
		pthread_detach(thread);
	}
}

void rpc_send_packet(const struct call *call, const char *bytes, size_t length)
{
	send_frame(call->connection, (struct frame){ .length = length, .is_packet = true }, bytes);
}

void rpc_end_reply(const struct call *call, struct pythia_span *request)
{
	char baggage[PYTHIA_BAGGAGE_SIZE];
	size_t length = pythia_reply_baggage(request, baggage, sizeof(baggage), NULL);
	send_frame(call->connection, (struct frame){ .length = length }, baggage);
}

static int connection_to(struct connections *connections, enum server server)
{
	if (connections->to[server])
		return connections->to[server];
	const char *port = getenv(port_variable(server).name);
	struct sockaddr_in address = loopback(port ? strtoul(port, NULL, 10) : 0);
	connections->to[server] = open_socket();
	if (connect(connections->to[server], (struct sockaddr *)&address, sizeof(address)))
		err(EXIT_FAILURE, "cannot connect");
	return connections->to[server];
}

uint64_t rpc_call(struct connections *connections, enum server server, struct range range,
                  rpc_sink *sink, void *context)
{
	PYTHIA_CLIENT(call, "RPC.call");
	int connection = connection_to(connections, server);
	char body[PACKET_BYTES + 1];
	struct frame frame = { range, .length = pythia_baggage(body, PYTHIA_BAGGAGE_SIZE, NULL) };
	pythia_traceparent(frame.traceparent);
	send_frame(connection, frame, body);

	for (uint64_t total = 0;; total += frame.length) {
		if (!receive_frame(connection, &frame, body, sizeof(body)))
			errx(EXIT_FAILURE, "a server has hung up");
		if (!frame.is_packet) {
			pythia_join_baggage(body);
			return total;
		}
		if (sink)
			sink(context, body, frame.length);
	}
}

void rpc_hang_up(struct connections *connections)
{
	for (enum server server = 0; server < SERVER_COUNT; server++) {
		if (connections->to[server])
			close(connections->to[server]);
	}
}
