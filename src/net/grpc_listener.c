/* Accepts gRPC connections, and gives each a thread. */
#include <poll.h>
#include <stdatomic.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/workers.h"
#include "net/grpc_session.h"

#define PAUSE_NS (10 * NS_PER_MS)

struct grpc_listener {
	const struct listener_setup *setup;
	pthread_t acceptor;
	atomic_bool is_stopping;
	VEC(struct connection *) connections; /* the acceptor's */
};

struct connection {
	const struct listener_setup *setup;
	struct visitor *visitor;
	int fd;
	pthread_t thread;
	atomic_bool has_ended;
};

static void hang_up(struct connection *connection)
{
	visitor_leave(connection->visitor);
	close(connection->fd);
	connection->has_ended = true;
}

static void *serve(void *context)
{
	struct connection *connection = context;
	grpc_session_run(connection->setup, connection->visitor, connection->fd);
	hang_up(connection);
	return NULL;
}

static void admit(struct grpc_listener *listener, int fd)
{
	struct connection *connection = NEW(struct connection, 1);
	connection->setup = listener->setup;
	connection->visitor = visitor_enter(listener->setup->traffic, fd);
	connection->fd = fd;

	pthread_attr_t attributes;
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, LISTENER_STACK_BYTES);
	if (pthread_create(&connection->thread, &attributes, serve, connection) == 0) {
		vec_push(&listener->connections, connection);
	} else {
		hang_up(connection);
		free(connection);
	}
	pthread_attr_destroy(&attributes);
}

static void join_connections(struct grpc_listener *listener, bool waits_for_all)
{
	size_t kept = 0;
	vec_for_each(connection, &listener->connections) {
		if (waits_for_all || (*connection)->has_ended) {
			pthread_join((*connection)->thread, NULL);
			free(*connection);
		} else {
			listener->connections.items[kept++] = *connection;
		}
	}
	listener->connections.count = kept;
}

static void *accept_all(void *context)
{
	struct grpc_listener *listener = context;
	struct pollfd socket = { .fd = listener->setup->fd, .events = POLLIN };
	while (!listener->is_stopping) {
		poll(&socket, 1, -1);
		join_connections(listener, false);
		int fd = accept4(socket.fd, NULL, NULL, SOCK_CLOEXEC);
		if (fd >= 0)
			admit(listener, fd);
		else /* perhaps out of descriptors, which trying at once would not mend */
			sleep_ns(PAUSE_NS);
	}
	join_connections(listener, true);
	return NULL;
}

static int start(const struct listener_setup *setup, void **out, struct error *err)
{
	struct grpc_listener *listener = NEW(struct grpc_listener, 1);
	listener->setup = setup;
	int rc = workers_start_quiet(&listener->acceptor, accept_all, listener, err);
	if (rc)
		free(listener);
	else
		*out = listener;
	return rc;
}

static void stop(void *context)
{
	struct grpc_listener *listener = context;
	listener->is_stopping = true;
	shutdown(listener->setup->fd, SHUT_RDWR); /* wakes the acceptor */
	pthread_join(listener->acceptor, NULL);
	vec_free(&listener->connections);
	free(listener);
}

const struct listener_kind grpc_listener = { start, stop };
