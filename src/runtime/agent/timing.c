#include "runtime/agent/timing.h"

#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>

#include "runtime/agent/landmarks.h"

static bool hunts(void)
{
	return thread.pulse || UNLIKELY(hunt_orders()->threshold_ticks);
}

static void rest(void)
{
	struct wire_pulse *pulse = pulse_own();
	if (pulse)
		pulse_rest(pulse);
}

static struct wire_pulse *wake(void)
{
	if (!thread_acquire())
		return NULL;
	int saved_errno = errno;
	struct wire_pulse *pulse = pulse_take();
	if (pulse)
		pulse_wake(pulse);
	errno = saved_errno;
	thread_release();
	return pulse;
}

bool timing_waiting(enum wait wait)
{
	/* A thread that is still in a flow waits for that request's sake. */
	bool awaits_work = wait == WAIT_FOR_EVENTS || (wait != WAIT_FOR_TIME && !thread.origin.fd);
	if (!hunts() || !awaits_work)
		return false;
	rest();
	if (UNLIKELY(thread.owes_landmark))
		landmarks_mark_wait();
	return true;
}

void timing_woken(enum wait wait)
{
	struct wire_pulse *pulse = wake();
	if (!pulse)
		return;
	pulse->is_loop = wait != WAIT_FOR_ONE;
	pulse->client_fd = -1;
}

bool timing_accepting(void)
{
	rest();
	return hunts();
}

void timing_accepted(int fd)
{
	struct wire_pulse *pulse = wake();
	if (pulse)
		pulse->client_fd = fd;
}

/* A loop reads what is ready. Only its second read from one client may have to wait. */
bool timing_receiving(int fd)
{
	struct wire_pulse *pulse = pulse_own();
	if (!pulse || (pulse->is_loop && LIKELY(fd != pulse->client_fd)))
		return false;
	const struct channel *channel = channel_at(fd);
	bool may_bring_requests =
		channel && channel->state != CHANNEL_CALLING &&
		(channel->kind == CHANNEL_ACCEPTED || channel->kind == CHANNEL_DATAGRAM);
	if (may_bring_requests)
		pulse_rest(pulse);
	return may_bring_requests;
}

void timing_received(void)
{
	struct wire_pulse *pulse = pulse_own();
	if (pulse)
		pulse_wake(pulse);
}

uint64_t timing_forking(void)
{
	const struct wire_pulse *pulse = pulse_own();
	return pulse && pulse->turn_ticks ? wire_ticks(process.clock) : 0;
}

/* Nobody can read the memory of a process while it forks, so the thread samples itself. The node
 * may have been waiting for that memory since before it would have gone on the alert. */
void timing_forked(uint64_t start_ticks)
{
	const struct wire_pulse *pulse = start_ticks ? pulse_own() : NULL;
	if (!pulse)
		return;
	struct wire_lapse lapse = {
		.kind = WIRE_LAPSE_FORK,
		.start_ticks = start_ticks,
		.end_ticks = wire_ticks(process.clock),
		.trace = thread.position.request.trace,
		.origin = thread.origin,
	};
	if ((int64_t)(lapse.end_ticks - start_ticks) < (int64_t)hunt_orders()->notable_ticks ||
	    !lease_holds(lapse.end_ticks))
		return;
	wire_store(&hunt_orders()->is_alert, true);
	if (landmarks_mark_fork())
		pulse_tell(pulse, &lapse);
}

/* Since its last bytes came, and at least. False if the socket does not tell. */
static bool ask_queue_time(int fd, uint64_t *out_ms)
{
	int saved_errno = errno;
	struct tcp_info info = { 0 };
	bool tells = agent_may_call_system() &&
	             !getsockopt(fd, IPPROTO_TCP, TCP_INFO, &info, &(socklen_t){ sizeof(info) });
	errno = saved_errno;
	uint32_t grain_ms = hunt_orders()->jiffy_ms;
	*out_ms = info.tcpi_last_data_recv > grain_ms ? info.tcpi_last_data_recv - grain_ms : 0;
	return tells;
}

/* The most that it can be: since the loop last found nothing, or last answered this client. */
static uint64_t bound_queue_time_ms(const struct wire_pulse *pulse, const struct channel *channel)
{
	uint64_t since_ticks = channel->timed_ticks > pulse->ready_ticks ? channel->timed_ticks
	                                                                 : pulse->ready_ticks;
	if (!pulse->is_loop || since_ticks > pulse->stint_ticks)
		return 0;
	return (pulse->stint_ticks - since_ticks) / (hunt_orders()->ticks_per_ms ?: 1);
}

__attribute__((cold, noinline)) static uint32_t
find_queue_time_ms(struct wire_pulse *pulse, const struct channel *channel, int fd)
{
	const struct wire_hunt *hunt = hunt_orders();
	uint64_t queued_ms = 0;
	if (channel->kind != CHANNEL_ACCEPTED || !lease_holds(pulse->stint_ticks))
		return 0;
	if (!ask_queue_time(fd, &queued_ms))
		queued_ms = bound_queue_time_ms(pulse, channel);
	if (queued_ms * hunt->ticks_per_ms >= hunt->notable_ticks)
		pulse->backlog_ticks = pulse->stint_ticks + hunt->notable_ticks;
	return (uint32_t)queued_ms;
}

/* Asking costs a system call, so it takes a reason. */
static bool may_have_queued(const struct wire_pulse *pulse, const struct channel *channel)
{
	bool is_first = !channel->timed_ticks;
	return is_first || pulse->stint_ticks < pulse->backlog_ticks ||
	       pulse->stint_ticks - pulse->turn_ticks >= hunt_orders()->notable_ticks;
}

void timing_start_request(struct wire_pulse *pulse, struct channel *channel, int fd, uint16_t type)
{
	pulse_name_request(pulse, type);
	pulse->client_fd = fd;
	channel->queued_ms = UNLIKELY(may_have_queued(pulse, channel))
	                             ? find_queue_time_ms(pulse, channel, fd)
	                             : 0;
	channel->timed_ticks = pulse->stint_ticks;
	channel->awaited = 0;
	if (UNLIKELY(pulse->request_count <= LANDMARK_CHANCES) && pulse->is_loop)
		landmarks_mark_read();
}

__attribute__((cold, noinline)) static void tell_late(const struct wire_pulse *pulse,
                                                      const struct channel *channel,
                                                      uint64_t arrived_ticks, uint64_t now_ticks)
{
	struct wire_lapse lapse = {
		.kind = WIRE_LAPSE_REQUEST,
		.start_ticks = arrived_ticks,
		.read_ticks = channel->timed_ticks,
		.end_ticks = now_ticks,
		.trace = channel->flow.request.trace,
		.origin = channel->flow.origin,
		.callee = channel->awaited,
	};
	pulse_tell(pulse, &lapse);
}

void timing_reply(struct wire_pulse *pulse, struct channel *channel)
{
	const struct wire_hunt *hunt = hunt_orders();
	bool is_current = flow_is_current(&channel->flow);
	if (UNLIKELY(hunt->is_alert))
		pulse_end_stint(pulse, is_current ? STINT_ANSWERED : STINT_LEFT);
	if (channel->state != CHANNEL_SERVING || !channel->timed_ticks)
		return;

	/* With no alert, a turn is young, and its latest reading of the clock will do. */
	bool knows_time = pulse->turn_ticks && (is_current || pulse->is_loop);
	uint64_t now_ticks = LIKELY(knows_time) ? pulse->stint_ticks : wire_ticks(process.clock);
	uint64_t arrived_ticks = channel->timed_ticks - channel->queued_ms * hunt->ticks_per_ms;
	if (UNLIKELY((int64_t)(now_ticks - arrived_ticks) >= (int64_t)hunt->threshold_ticks))
		tell_late(pulse, channel, arrived_ticks, now_ticks);
	channel->timed_ticks = now_ticks;
}
