#include "node/outside/requests/serving.h"

#include <errno.h>

#include "node/outside/requests/calls.h"
#include "node/outside/requests/throttling.h"

#define OPEN_REQUESTS_MAX 200000
#define LONG_REPLY_BYTES 65536 /* from which sending takes a time that counts */

static struct registry_key key_of(struct moment now, const struct tap_socket *socket)
{
	return (struct registry_key){ socket->inode,
		                      socket->kind == TAP_DATAGRAM ? now.thread->tid : 0 };
}

static struct served *request_on(struct moment now, const struct tap_socket *socket)
{
	return registry_get(&now.flows->requests, key_of(now, socket));
}

static struct message message_of(const struct tap_traffic *traffic)
{
	return (struct message){ traffic->bytes, traffic->length };
}

void serving_receiving(struct moment now, int fd)
{
	struct served *request = now.thread->request;
	if (!request || request->fd != fd || request->goroutine)
		return;
	if (request->replied_ns ? request->has_more_to_send : !request->key.b)
		return;
	if (now.thread->is_loop)
		turn_to(now, NULL);
	else
		turn_to_waiting(now);
}

/* The kernel counts in jiffies, so up to one of them is no wait at all. */
static int64_t queued_ns(const struct flows *flows, const struct tap_socket *socket)
{
	return socket->queued_jiffies > 1 && socket->queued_jiffies < INT32_MAX
	               ? (socket->queued_jiffies - 1) * flows->jiffy_ns
	               : 0;
}

static void identify(struct moment now, struct served *request, struct request_type *type,
                     const struct tap_traffic *traffic)
{
	struct flows *flows = now.flows;
	request->span = request->root_span = flows_new_id(flows);
	if (calls_find_caller(flows, &traffic->socket, request))
		return;
	request->trace = (struct trace_id){ flows_new_id(flows), flows_new_id(flows) };
	if (flows->weight)
		request->weight = flows->weight *
		                  request_types_draw(&flows->types, type, now.ns, request->span);
	struct traceparent caller;
	if (request->weight && protocol_traceparent(message_of(traffic), &caller)) {
		request->trace = (struct trace_id){ caller.trace.high, caller.trace.low };
		request->parent_span = caller.parent;
	}
}

static void begin_request(struct moment now, const struct tap_traffic *traffic)
{
	struct flows *flows = now.flows;
	const struct tap_socket *socket = &traffic->socket;
	struct request_type *type =
		request_types_find(&flows->types, message_of(traffic), socket->port);
	bool is_go = map_get(&flows->go_processes, now.thread->pid, 0) != MAP_MISSING;
	struct served *request = NEW(struct served, 1);
	*request = (struct served){
		.key = key_of(now, socket),
		.type = type->name,
		.pid = now.thread->pid,
		.tid = now.thread->tid,
		.fd = traffic->fd,
		.goroutine = is_go ? traffic->goroutine : 0,
		.arrived_ns = now.ns - queued_ns(flows, socket),
		.read_ns = now.ns,
	};
	identify(now, request, type, traffic);
	throttling_note_request(now);
	flows->counts.requests++;
	flows->counts.admitted += request->weight > 0;
	flows->admitted_count += request->weight > 0;
	registry_put(&flows->requests, request->key, request);
	turn_to(now, request);
}

/* Returns whether the connection can be followed. */
static bool look_at_first_bytes(struct flows *flows, const struct tap_traffic *traffic)
{
	struct message message = message_of(traffic);
	flows->counts.encrypted += protocol_is_tls(message);
	if (!protocol_is_multiplexed(message))
		return true;
	flows->counts.multiplexed++;
	map_set(&flows->ignored_sockets, traffic->socket.inode, 0, 0);
	return false;
}

/* Only a type that is known starts another: more of the same request may start with any word. */
void serving_received(struct moment now, const struct tap_traffic *traffic)
{
	struct flows *flows = now.flows;
	struct served *earlier = request_on(now, &traffic->socket);
	if (earlier && !earlier->replied_ns && traffic->socket.kind == TAP_ACCEPTED &&
	    !request_types_know(&flows->types, message_of(traffic), traffic->socket.port)) {
		turn_to(now, earlier);
		return;
	}
	if (earlier) /* if no reply was owed, it ended when its thread came to read again */
		request_finish(flows, earlier, now.thread->called_ns);
	if (flows->requests.rows.count >= OPEN_REQUESTS_MAX)
		flows->counts.dropped++;
	else if (look_at_first_bytes(flows, traffic))
		begin_request(now, traffic);
}

bool serving_sending(struct moment now, const struct tap_traffic *traffic)
{
	struct served *request = request_on(now, &traffic->socket);
	if (!request) {
		/* A pool's thread, done with a request that was not seen to begin. */
		if (traffic->socket.kind == TAP_ACCEPTED && !thread_owed_request(now.thread))
			turn_to(now, NULL);
		return false;
	}
	if (protocol_is_go_ahead(message_of(traffic)))
		return true;
	if (thread_owed_request(now.thread))
		turn_to(now, request);
	else
		turn_back_to(now, request);
	if (!request->replied_ns) {
		request->has_failed = protocol_is_failure(message_of(traffic));
		request_note_first_reply(now, request);
	}
	request->replied_ns = now.ns;
	request->has_more_to_send = true; /* until the call returns */
	now.thread->offered = MAX(traffic->message.amount, 1);
	return true;
}

void serving_sent(struct moment now, int64_t result)
{
	struct served *request = now.thread->request;
	if (request && request->replied_ns) {
		request->has_more_to_send =
			result == -EAGAIN || (result > 0 && result < now.thread->offered);
		request->replied_ns = result >= LONG_REPLY_BYTES ? now.ns : request->replied_ns;
	}
	now.thread->offered = 0;
}

void serving_closing(struct moment now, const struct tap_socket *socket)
{
	struct served *request = request_on(now, socket);
	if (!request)
		return;
	request->has_more_to_send = false;
	if (request->replied_ns || !request->is_inherited || request->pid != now.thread->pid)
		request_finish(now.flows, request, now.ns);
}
