#include "node/outside/requests/turns.h"

#define STINTS_MAX 4096
#define UNTAKEN_MAX 200000
#define SHIFT_PART_MIN 16 /* one in this many, of a hunt's threshold */

static struct shift shift_of(const struct server_thread *thread, const struct served *request,
                             struct period period)
{
	struct shift shift = { thread->pid, thread->tid, period, .lead_up = thread->lead_up };
	if (request) {
		shift.type = request->type;
		shift.span = request->span;
		shift.trace = request->weight ? request->trace : shift.trace;
	} else {
		shift.may_be_idle = !thread->is_loop;
	}
	return shift;
}

static void note_shift(struct flows *flows, struct server_thread *thread,
                       const struct served *request, struct period period)
{
	if (!flows->hunted_ns)
		return;
	if (period_ns(period) > period_ns(thread->longest_in_turn.period))
		thread->longest_in_turn = shift_of(thread, request, period);
	if (period_ns(period) * SHIFT_PART_MIN >= flows->hunted_ns &&
	    flows->yield.shifts.count < UNTAKEN_MAX)
		vec_push(&flows->yield.shifts, shift_of(thread, request, period));
}

static void remember(struct lead_up *lead_up, const struct served *request)
{
	if (lead_up->count == LEAD_UP_MAX)
		lead_up->count = array_remove_first(lead_up->events, LEAD_UP_MAX, 1,
		                                    sizeof(*lead_up->events));
	lead_up->events[lead_up->count++] =
		(struct lead_up_event){ request->type, request->read_ns };
}

static void add_stint(struct flows *flows, struct server_thread *thread, struct served *request,
                      struct period period)
{
	note_shift(flows, thread, request, period);
	if (flows->hunted_ns && period.start_ns == request->read_ns)
		remember(&thread->lead_up, request);
	bool has_waited = thread->waited_ns >= request->left_ns;
	struct stint stint = { thread->pid, thread->tid, period, thread->is_loop && !has_waited };
	if (request->weight && request->stints.count <= STINTS_MAX)
		vec_push(&request->stints, stint);
	request->left_ns = period.end_ns;
}

/* What a thread does after its last reply is no longer that request's. */
static void release(struct flows *flows, struct served *request, int64_t now_ns)
{
	struct server_thread *thread = request->holder;
	if (!thread)
		return;
	bool is_done = request->replied_ns && !request->has_more_to_send;
	int64_t end_ns = MAX(is_done ? request->replied_ns : now_ns, thread->since_ns);
	add_stint(flows, thread, request, (struct period){ thread->since_ns, end_ns });
	thread->since_ns = end_ns;
	thread->request = NULL;
	thread->engagement.type = NULL;
	request->holder = NULL;
}

static void unlist(struct flows *flows, struct served *request)
{
	registry_remove(&flows->requests, request->key);
	vec_for_each(call, &request->calls) {
		if (registry_get(&flows->callers, registry_key(call->connection)) == request)
			registry_remove(&flows->callers, registry_key(call->connection));
	}
	flows->admitted_count -= request->weight > 0;
}

void request_discard(struct flows *flows, struct served *request)
{
	if (request->holder)
		request->holder->request = NULL;
	unlist(flows, request);
	served_free(request);
}

void request_finish(struct flows *flows, struct served *request, int64_t now_ns)
{
	release(flows, request, now_ns);
	bool has_room =
		request->stints.count <= STINTS_MAX && flows->yield.requests.count < UNTAKEN_MAX;
	flows->counts.dropped += request->weight && !has_room;
	if (request->weight && has_room) {
		unlist(flows, request);
		vec_push(&flows->yield.requests, request);
	} else {
		request_discard(flows, request);
	}
}

/* Nobody can come back to a datagram. */
static void leave(struct moment now)
{
	struct served *left = now.thread->request;
	if (!left)
		return;
	bool awaits_answer = left->calls.count && !vec_last(&left->calls)->answered_ns;
	if (left->replied_ns ? !left->has_more_to_send : left->key.b && !awaits_answer)
		request_finish(now.flows, left, now.ns);
	else
		release(now.flows, left, now.ns);
}

void turn_to(struct moment now, struct served *request)
{
	struct server_thread *thread = now.thread;
	if (request && request == thread->request)
		return;
	leave(now);
	if (!thread->is_waiting && (thread->has_served || thread->is_loop))
		note_shift(now.flows, thread, NULL, (struct period){ thread->since_ns, now.ns });
	thread->since_ns = MAX(now.ns, thread->since_ns);
	thread->engagement = (struct engagement){ 0 };
	if (!request)
		return;

	release(now.flows, request, now.ns);
	thread->request = request;
	thread->is_waiting = false;
	thread->has_served = true;
	request->holder = thread;
	if (!request->replied_ns)
		thread->engagement = (struct engagement){ request->type, request->trace,
			                                  request->fd, .since_ns = now.ns };
}

/* A loop that a thread of its pool has woken is taken to reply to what that thread has done. */
static void credit_helper(struct moment now, struct served *request)
{
	struct stint work = now.thread->helper;
	now.thread->helper.tid = 0;
	struct server_thread *helper = registry_get(&now.flows->threads, registry_key(work.tid));
	work.period.start_ns = MAX(work.period.start_ns, request->left_ns);
	if (helper && !helper->request && period_ns(work.period))
		add_stint(now.flows, helper, request, work.period);
}

void turn_back_to(struct moment now, struct served *request)
{
	struct server_thread *thread = now.thread;
	if (request == thread->request)
		return;
	leave(now);
	/* A thread that has handed it over has been in one system call since. */
	if (request->holder)
		release(now.flows, request, request->holder->called_ns);
	if (thread->helper.tid && !request->replied_ns && !request->goroutine)
		credit_helper(now, request);
	now.ns = MIN(MAX(thread->since_ns, request->left_ns), now.ns);
	turn_to(now, request);
}

/* Many short requests can make a long turn. */
static void note_whole_turn(struct moment now)
{
	struct server_thread *thread = now.thread;
	struct shift turn = thread->longest_in_turn;
	int64_t hunted_ns = now.flows->hunted_ns;
	if (!thread->turn_began_ns || now.ns - thread->turn_began_ns < hunted_ns ||
	    2 * period_ns(turn.period) >= hunted_ns || !turn.tid)
		return;
	turn.is_shared = true;
	turn.period = (struct period){ thread->turn_began_ns, now.ns };
	vec_push(&now.flows->yield.shifts, turn);
}

void turn_to_waiting(struct moment now)
{
	struct server_thread *thread = now.thread;
	turn_to(now, NULL);
	if (now.flows->hunted_ns)
		note_whole_turn(now);
	thread->is_waiting = true;
	thread->waited_ns = now.ns;
	thread->turn_began_ns = 0;
	thread->helper.tid = 0;
}

void turn_from_waiting(struct moment now)
{
	struct server_thread *thread = now.thread;
	thread->is_waiting = false;
	thread->engagement.type = NULL;
	thread->since_ns = now.ns;
	thread->turn_began_ns = thread->is_loop ? now.ns : 0;
	thread->longest_in_turn.period = (struct period){ 0 };
}

void turn_cut_off(struct moment now)
{
	const struct server_thread *thread = now.thread;
	const struct served *request = thread_owed_request(thread);
	struct period period = { thread->since_ns, now.ns };
	if (thread->request && !request)
		period.start_ns = thread->request->replied_ns;
	if (thread->is_waiting || !(request || thread->is_loop) ||
	    period_ns(period) < now.flows->hunted_ns)
		return;
	vec_push(&now.flows->yield.shifts, shift_of(thread, request, period));
	vec_last(&now.flows->yield.shifts)->is_cut_off = true;
}

/* The call that it has waited for longest. */
static const struct symbol *callee_of(const struct served *request, int64_t now_ns)
{
	const struct symbol *name = NULL;
	int64_t longest_ns = (now_ns - request->read_ns) / 2;
	vec_for_each(call, &request->calls) {
		if (call->sent_ns && call->answered_ns - call->sent_ns > longest_ns) {
			longest_ns = call->answered_ns - call->sent_ns;
			name = call->name;
		}
	}
	return name;
}

void request_note_first_reply(struct moment now, const struct served *request)
{
	struct flows *flows = now.flows;
	now.thread->engagement.type = NULL;
	if (!flows->hunted_ns || now.ns - request->arrived_ns < flows->hunted_ns ||
	    flows->yield.late_replies.count == UNTAKEN_MAX)
		return;
	struct late_reply late = {
		.shift = shift_of(now.thread, request, (struct period){ request->read_ns, now.ns }),
		.arrived_ns = request->arrived_ns,
		.callee = request->left_ns ? callee_of(request, now.ns) : NULL,
	};
	vec_push(&flows->yield.late_replies, late);
}
