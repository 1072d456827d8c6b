#include "node/outside/requests/calls.h"

#include <arpa/inet.h>

#include "base/text.h"
#include "wire/flows.h"

#define CALLS_MAX 4096
#define CALLEES_MAX 200

static void append_path(struct buffer *out, const struct tap_socket *socket)
{
	if (socket->path_length > sizeof(socket->peer))
		buffer_printf(out, "...");
	char path[sizeof(socket->peer)];
	size_t length = MIN(socket->path_length, sizeof(path));
	length -= length && !socket->peer[length - 1];
	for (size_t i = 0; i < length; i++)
		path[i] = socket->peer[i] ? (char)socket->peer[i] : '@';
	utf8_repair(out, (struct slice){ path, length });
}

static void append_address(struct buffer *out, const struct tap_socket *socket)
{
	struct in6_addr host;
	memcpy(&host, socket->peer, sizeof(host));
	char text[INET6_ADDRSTRLEN];
	if (IN6_IS_ADDR_V4MAPPED(&host))
		buffer_printf(out, "%s", inet_ntop(AF_INET, &host.s6_addr[12], text, sizeof(text)));
	else
		buffer_printf(out, "[%s]", inet_ntop(AF_INET6, &host, text, sizeof(text)));
	buffer_printf(out, ":%u", socket->port);
}

static const struct symbol *name_callee(struct flows *flows, const struct tap_socket *socket)
{
	uint64_t peer =
		slice_hash((struct slice){ (const char *)socket->peer, sizeof(socket->peer) });
	if (socket->kind == TAP_DATAGRAM ||
	    (flows->callee_names.count >= CALLEES_MAX &&
	     map_get(&flows->callee_names, peer, socket->port) == MAP_MISSING))
		return SYMBOL(WIRE_CALL_PREFIX "another peer");
	map_set(&flows->callee_names, peer, socket->port, 0);

	struct buffer text = { 0 };
	buffer_printf(&text, WIRE_CALL_PREFIX);
	(socket->port ? append_address : append_path)(&text, socket);
	const struct symbol *name = symbol_intern(buffer_slice(&text));
	buffer_free(&text);
	return name;
}

static uint64_t connection_of(const struct tap_socket *socket)
{
	return socket->kind == TAP_DATAGRAM ? ~socket->inode : socket->connection;
}

/* NULL if no request uses the connection. */
static struct outcall *last_call_on(const struct flows *flows, const struct tap_socket *socket,
                                    struct served **out_caller)
{
	uint64_t connection = connection_of(socket);
	struct served *caller = *out_caller =
		registry_get(&flows->callers, registry_key(connection));
	for (size_t i = caller ? caller->calls.count : 0; i--;) {
		if (caller->calls.items[i].connection == connection)
			return &caller->calls.items[i];
	}
	return NULL;
}

static struct outcall *add_call(struct moment now, const struct tap_socket *socket)
{
	struct served *request = thread_owed_request(now.thread);
	if (!request || request->calls.count == CALLS_MAX)
		return NULL;
	vec_push(&request->calls, (struct outcall){ .connection = connection_of(socket),
	                                            .span = flows_new_id(now.flows),
	                                            .name = name_callee(now.flows, socket) });
	registry_put(&now.flows->callers, registry_key(connection_of(socket)), request);
	return vec_last(&request->calls);
}

void calls_connected(struct moment now, const struct tap_socket *socket)
{
	add_call(now, socket);
}

void calls_sending(struct moment now, const struct tap_socket *socket)
{
	struct served *caller, *current = thread_owed_request(now.thread);
	struct outcall *call = last_call_on(now.flows, socket, &caller);
	bool is_open = call && !call->answered_ns;
	if (is_open && call->sent_ns && current && current != caller) {
		/* Several requests wait on one connection, and its answers cannot be told apart. */
		registry_remove(&now.flows->callers, registry_key(call->connection));
		if (socket->kind == TAP_DIALLED)
			map_set(&now.flows->ignored_sockets, socket->inode, 0, 0);
		return;
	}
	if (is_open)
		turn_to(now, caller);
	else
		call = add_call(now, socket);
	if (call && !call->sent_ns) {
		call->pid = now.thread->pid;
		call->tid = now.thread->tid;
		call->sent_ns = now.ns;
	}
}

bool calls_received(struct moment now, const struct tap_socket *socket)
{
	struct served *caller;
	struct outcall *call = last_call_on(now.flows, socket, &caller);
	if (!call)
		return false;
	if (call->sent_ns && !call->answered_ns)
		call->answered_ns = now.ns;
	turn_to(now, caller);
	return true;
}

bool calls_find_caller(struct flows *flows, const struct tap_socket *socket, struct served *request)
{
	struct served *caller;
	struct outcall *call =
		socket->kind == TAP_ACCEPTED ? last_call_on(flows, socket, &caller) : NULL;
	if (!call || !call->sent_ns || call->answered_ns)
		return false;
	call->callee = request->pid;
	request->trace = caller->trace;
	request->parent_span = call->span;
	request->root_span = caller->root_span;
	request->weight = caller->weight;
	return true;
}
