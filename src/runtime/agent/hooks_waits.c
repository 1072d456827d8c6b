/* The hooks on calls that wait for descriptors. */
#include "runtime/agent/hooks.h"
#include "runtime/agent/timing.h"
#include "runtime/agent/traffic.h"

struct pause {
	enum wait wait;
	bool ends_turn;
};

static inline struct pause waiting(enum wait wait)
{
	traffic_waiting(wait);
	return (struct pause){ wait, timing_waiting(wait) };
}

static inline int woken(struct pause pause, int result)
{
	if (pause.ends_turn)
		timing_woken(pause.wait);
	return result;
}

static enum wait wait_of_poll(nfds_t count)
{
	if (count > 1)
		return WAIT_FOR_SEVERAL;
	return count ? WAIT_FOR_ONE : WAIT_FOR_TIME;
}

int hook_epoll_wait(int fd, struct epoll_event *events, int count, int timeout_ms)
{
	struct pause pause = waiting(exchange_wait_of_epoll(fd, timeout_ms));
	return woken(pause, ORIGINAL(epoll_wait)(fd, events, count, timeout_ms));
}

int hook_epoll_pwait(int fd, struct epoll_event *events, int count, int timeout_ms,
                     const sigset_t *mask)
{
	struct pause pause = waiting(exchange_wait_of_epoll(fd, timeout_ms));
	return woken(pause, ORIGINAL(epoll_pwait)(fd, events, count, timeout_ms, mask));
}

int hook_poll(struct pollfd *fds, nfds_t count, int timeout_ms)
{
	struct pause pause = waiting(wait_of_poll(count));
	return woken(pause, ORIGINAL(poll)(fds, count, timeout_ms));
}

int hook_ppoll(struct pollfd *fds, nfds_t count, const struct timespec *timeout,
               const sigset_t *mask)
{
	struct pause pause = waiting(wait_of_poll(count));
	return woken(pause, ORIGINAL(ppoll)(fds, count, timeout, mask));
}

int hook_select(int limit, fd_set *readable, fd_set *writable, fd_set *urgent,
                struct timeval *timeout)
{
	struct pause pause = waiting(limit > 0 ? WAIT_FOR_SEVERAL : WAIT_FOR_TIME);
	return woken(pause, ORIGINAL(select)(limit, readable, writable, urgent, timeout));
}

int hook_pselect(int limit, fd_set *readable, fd_set *writable, fd_set *urgent,
                 const struct timespec *timeout, const sigset_t *mask)
{
	struct pause pause = waiting(limit > 0 ? WAIT_FOR_SEVERAL : WAIT_FOR_TIME);
	return woken(pause, ORIGINAL(pselect)(limit, readable, writable, urgent, timeout, mask));
}
