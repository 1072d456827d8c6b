#include "node/outside/requests/flows.h"

#include "base/units.h"
#include "node/outside/requests/calls.h"
#include "node/outside/requests/serving.h"
#include "node/outside/requests/throttling.h"

#define IGNORED_SOCKETS_MAX 100000
#define HANDED_OVER_QUIET_NS (50 * NS_PER_MS) /* after a reply, for more of it */
#define PATIENCE_NS (5 * NS_PER_S)
#define LIFETIME_NS (120 * NS_PER_S)
#define THREAD_KEPT_NS (10 * NS_PER_S)

void yield_free(struct yield *yield)
{
	vec_for_each(request, &yield->requests)
		served_free(*request);
	vec_free(&yield->requests);
	vec_free(&yield->shifts);
	vec_free(&yield->late_replies);
}

void flows_free(struct flows *flows)
{
	registry_for_each(struct served, request, &flows->requests)
		served_free(request);
	registry_for_each(struct server_thread, thread, &flows->threads)
		free(thread);
	registry_free(&flows->requests);
	registry_free(&flows->threads);
	registry_free(&flows->callers);
	map_free(&flows->ignored_sockets);
	map_free(&flows->go_processes);
	map_free(&flows->callee_names);
	request_types_free(&flows->types);
	yield_free(&flows->yield);
}

void flows_note_go(struct flows *flows, pid_t pid)
{
	map_set(&flows->go_processes, pid, 0, 0);
}

void flows_open_window(struct flows *flows, int64_t now_ns)
{
	flows->opened_ns = now_ns;
	registry_for_each(struct server_thread, thread, &flows->threads) {
		thread->since_ns = thread->called_ns = now_ns;
		thread->is_waiting = thread->is_loop; /* most likely */
		thread->offered = thread->turn_began_ns = 0;
		thread->helper.tid = 0;
		thread->throttling = (struct throttling){ 0 };
	}
}

void flows_close_window(struct flows *flows, int64_t now_ns)
{
	registry_for_each(struct server_thread, thread, &flows->threads) {
		if (flows->hunted_ns)
			turn_cut_off((struct moment){ flows, thread, now_ns });
		if (!thread->engagement.was_cut)
			thread->engagement.sleeps = thread->sleeps;
		thread->engagement.was_cut = true;
	}
	registry_for_each(struct served, request, &flows->requests) {
		flows->counts.cut += request->weight && !request->replied_ns;
		if (request->replied_ns)
			request_finish(flows, request, request->replied_ns);
		else
			request_discard(flows, request);
	}
}

static struct server_thread *thread_of(struct flows *flows, struct tap_task task)
{
	struct server_thread *thread = registry_get(&flows->threads, registry_key(task.tid));
	if (thread)
		return thread;
	thread = NEW(struct server_thread, 1);
	thread->pid = (pid_t)task.pid;
	thread->tid = (pid_t)task.tid;
	thread->since_ns = thread->called_ns = flows->opened_ns;
	registry_put(&flows->threads, registry_key(task.tid), thread);
	return thread;
}

static void add_traffic(struct moment now, const struct tap_traffic *traffic)
{
	struct flows *flows = now.flows;
	const struct tap_socket *socket = &traffic->socket;
	enum tap_type type = traffic->message.type;
	if (map_get(&flows->ignored_sockets, socket->inode, 0) != MAP_MISSING) {
		if (type == TAP_CLOSING)
			map_remove(&flows->ignored_sockets, socket->inode, 0);
		return;
	}
	bool may_serve = socket->kind != TAP_DIALLED, may_call = socket->kind != TAP_ACCEPTED;
	if (type == TAP_CLOSING && may_serve)
		serving_closing(now, socket);
	if (type == TAP_CONNECTED && may_call)
		calls_connected(now, socket);
	if (type == TAP_RECEIVED && !(may_call && calls_received(now, socket)) && may_serve)
		serving_received(now, traffic);
	if (type == TAP_SENDING && !(may_serve && serving_sending(now, traffic)) && may_call)
		calls_sending(now, socket);
}

/* A library may poll several descriptors for one request. A loop also does so between them. */
static void add_polling(struct moment now)
{
	now.thread->is_loop |= !thread_owed_request(now.thread);
	if (now.thread->is_loop)
		turn_to_waiting(now);
}

static void add_call(struct moment now, const struct tap_message *message)
{
	now.thread->is_loop |= message->type == TAP_WAITING;
	if (message->type == TAP_RECEIVING)
		serving_receiving(now, (int)message->amount);
	else if (message->type == TAP_POLLING)
		add_polling(now);
	else if (message->type == TAP_ACCEPTING && now.thread->is_loop)
		turn_to(now, NULL);
	else if (message->type == TAP_WAITING || message->type == TAP_ACCEPTING)
		turn_to_waiting(now);
	else if (message->type != TAP_CALL)
		add_traffic(now, (const struct tap_traffic *)message);
	now.thread->called_ns = now.ns;
}

static bool is_in_go(struct moment now)
{
	return map_get(&now.flows->go_processes, now.thread->pid, 0) != MAP_MISSING;
}

static void add_return(struct moment now, const struct tap_message *message)
{
	struct server_thread *thread = now.thread;
	thread->is_loop |= message->type == TAP_WAITED;
	if (thread->offered)
		serving_sent(now, message->amount);
	/* Go's threads also wait in futexes, and take up a goroutine only after that. */
	if (!thread->request &&
	    (thread->is_waiting || message->type == TAP_WAITED || is_in_go(now)))
		turn_from_waiting(now);
	if (message->type == TAP_RECEIVED || message->type == TAP_CONNECTED)
		add_traffic(now, (const struct tap_traffic *)message);
}

static void add_wake(struct moment now, const struct tap_scheduling *wake)
{
	if (!now.thread->is_waiting || wake->waker != TAP_BY_THREAD ||
	    wake->other.pid != wake->message.task.pid || !wake->other.tid)
		return;
	struct server_thread *helper = thread_of(now.flows, wake->other);
	struct period work = { MAX(helper->helped_ns, helper->since_ns), now.ns };
	now.thread->helper = (struct stint){ helper->pid, helper->tid, .period = work };
	helper->helped_ns = helper->seen_ns = now.ns;
}

static void follow_goroutine(struct moment now, uint64_t goroutine)
{
	if (now.thread->request && now.thread->request->goroutine == goroutine)
		return;
	turn_to(now, NULL);
	registry_for_each(struct served, request, &now.flows->requests) {
		if (request->goroutine == goroutine && request->pid == now.thread->pid) {
			turn_to(now, request);
			return;
		}
	}
}

static void add_stack(struct moment now, const struct tap_stack *stack)
{
	struct server_thread *thread = now.thread;
	if (stack->sleeps != thread->sleeps)
		thread->spins_since_ns = 0;
	if (stack->occasion == TAP_ON_TICK && !thread->spins_since_ns)
		thread->spins_since_ns = now.ns;
	thread->sleeps = stack->sleeps;
	if (is_in_go(now))
		follow_goroutine(now, stack->registers[TAP_GOROUTINE_REGISTER]);
}

/* I/O, or a wait for it. */
static bool shows_progress(enum tap_type type)
{
	return type >= TAP_RECEIVING && type <= TAP_CONNECTED;
}

void flows_add(struct flows *flows, const struct tap_message *message, int64_t time_ns)
{
	if (!message->task.is_followed || !message->task.tid)
		return;
	if (message->type == TAP_SWITCH || message->type == TAP_WAKE)
		throttling_note_scheduling(flows, (const struct tap_scheduling *)message, time_ns);
	if (message->type == TAP_SWITCH || message->type == TAP_DISK || message->type == TAP_EXEC)
		return;
	struct moment now = { flows, thread_of(flows, message->task), time_ns };
	now.thread->seen_ns = time_ns;
	if (tap_is_call(message->type) || tap_is_return(message->type))
		throttling_note_running(now);
	if (shows_progress(message->type)) {
		now.thread->spins_since_ns = 0;
		if (now.thread->engagement.was_cut)
			now.thread->engagement.type = NULL;
	}
	if (message->type == TAP_WAKE)
		add_wake(now, (const struct tap_scheduling *)message);
	else if (message->type == TAP_STACK)
		add_stack(now, (const struct tap_stack *)message);
	else if (message->type == TAP_FORK && now.thread->request)
		now.thread->request->is_inherited = true;
	else if (tap_is_call(message->type))
		add_call(now, message);
	else if (tap_is_return(message->type))
		add_return(now, message);
}

void flows_disengage(struct flows *flows, pid_t tid, int64_t since_ns)
{
	struct server_thread *thread = registry_get(&flows->threads, registry_key(tid));
	if (thread && thread->engagement.type && thread->engagement.since_ns == since_ns)
		turn_to((struct moment){ flows, thread, thread->seen_ns }, NULL);
}

/* A pool's thread that has replied waits for more work in a way that cannot be told. */
static bool has_gone_quiet(const struct served *request, int64_t now_ns)
{
	if (!request->replied_ns)
		return false;
	bool was_handed_over = request->holder && request->holder->tid != request->tid;
	return now_ns - request->replied_ns >=
	       (was_handed_over && !request->has_more_to_send ? HANDED_OVER_QUIET_NS : PATIENCE_NS);
}

static void sweep(struct flows *flows, int64_t now_ns)
{
	registry_for_each(struct served, request, &flows->requests) {
		if (has_gone_quiet(request, now_ns)) {
			request_finish(flows, request, request->replied_ns);
		} else if (!request->holder && now_ns - request->left_ns >= LIFETIME_NS) {
			flows->counts.cut += request->weight > 0;
			request_discard(flows, request);
		}
	}
	registry_for_each(struct server_thread, thread, &flows->threads) {
		if (thread->request || thread->engagement.type ||
		    now_ns - thread->seen_ns < (thread->is_loop ? LIFETIME_NS : THREAD_KEPT_NS))
			continue;
		registry_remove(&flows->threads, registry_key(thread->tid));
		free(thread);
	}
	if (flows->ignored_sockets.count > IGNORED_SOCKETS_MAX)
		map_clear(&flows->ignored_sockets);
}

/* Those that were sent by a request that is still open wait for it, and make one trace with it. */
struct yield flows_take(struct flows *flows, int64_t now_ns)
{
	sweep(flows, now_ns);
	struct yield taken = flows->yield;
	flows->yield = (struct yield){ 0 };
	taken.settled_ns = now_ns;
	struct map open = { 0 };
	registry_for_each(struct served, request, &flows->requests) {
		if (request->calls.count)
			map_set(&open, request->span, 0, 0);
		if (request->weight && !request->replied_ns &&
		    now_ns - request->read_ns < PATIENCE_NS)
			taken.settled_ns = MIN(taken.settled_ns, request->read_ns);
	}
	size_t kept = 0;
	vec_for_each(request, &taken.requests) {
		if (map_get(&open, (*request)->root_span, 0) == MAP_MISSING)
			taken.requests.items[kept++] = *request;
		else
			vec_push(&flows->yield.requests, *request);
	}
	taken.requests.count = kept;
	map_free(&open);
	return taken;
}
