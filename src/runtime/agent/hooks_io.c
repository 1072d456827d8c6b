/* The hooks on sockets, pipes and waits. */
#include <errno.h>

#include "runtime/agent/hooks.h"
#include "runtime/agent/passing.h"
#include "runtime/agent/timing.h"
#include "runtime/agent/traffic.h"

#define NO_PEER ((struct peer){ 0 })
#define NOT_CONSUMED (MSG_PEEK | MSG_ERRQUEUE | MSG_OOB)

/* Returns whether the thread's turn has ended for it. */
static inline bool receiving(int fd)
{
	passing_expect(fd);
	traffic_receiving(fd);
	return thread.pulse && timing_receiving(fd);
}

/* A request has begun the next turn by now, which saves a look at the clock. */
static inline ssize_t go_on(bool has_rested, ssize_t result)
{
	if (has_rested)
		timing_received();
	return result;
}

/* With MSG_TRUNC, a call returns more than it has stored; on TCP it stores nothing. */
static inline ssize_t received(int fd, ssize_t result, struct iovec buffer, int flags)
{
	if (result <= 0 || (flags & NOT_CONSUMED))
		return result;
	size_t length = (size_t)result < buffer.iov_len ? (size_t)result : buffer.iov_len;
	struct message message = { buffer.iov_base, buffer.iov_base ? length : 0 };
	if (UNLIKELY(!passing_received(fd, message)))
		traffic_received(fd, LAYER_SOCKET, message);
	return result;
}

static struct iovec first_of(const struct iovec *vector, size_t count)
{
	for (size_t i = 0; vector && i < count && i < UIO_MAXIOV; i++) {
		if (vector[i].iov_len)
			return vector[i];
	}
	return (struct iovec){ 0 };
}

__attribute__((hot)) ssize_t hook_read(int fd, void *bytes, size_t size)
{
	bool rests = receiving(fd);
	ssize_t result = ORIGINAL(read)(fd, bytes, size);
	return go_on(rests, received(fd, result, (struct iovec){ bytes, size }, 0));
}

ssize_t hook_readv(int fd, const struct iovec *vector, int count)
{
	bool rests = receiving(fd);
	ssize_t result = ORIGINAL(readv)(fd, vector, count);
	return go_on(rests, result > 0 ? received(fd, result, first_of(vector, count), 0) : result);
}

ssize_t hook_recv(int fd, void *bytes, size_t size, int flags)
{
	bool rests = receiving(fd);
	ssize_t result = ORIGINAL(recv)(fd, bytes, size, flags);
	return go_on(rests, received(fd, result, (struct iovec){ bytes, size }, flags));
}

ssize_t hook_recvfrom(int fd, void *bytes, size_t size, int flags, __SOCKADDR_ARG from,
                      socklen_t *length)
{
	bool rests = receiving(fd);
	ssize_t result = ORIGINAL(recvfrom)(fd, bytes, size, flags, from, length);
	return go_on(rests, received(fd, result, (struct iovec){ bytes, size }, flags));
}

ssize_t hook_recvmsg(int fd, struct msghdr *header, int flags)
{
	bool rests = receiving(fd);
	ssize_t result = ORIGINAL(recvmsg)(fd, header, flags);
	if (result > 0)
		received(fd, result, first_of(header->msg_iov, header->msg_iovlen), flags);
	return go_on(rests, result);
}

static inline bool sending(int fd, struct peer peer, const void *bytes, size_t size)
{
	return size && UNLIKELY(!passing_sending(fd, size)) &&
	       traffic_sending(fd, LAYER_SOCKET, peer, (struct message){ bytes, bytes ? size : 0 });
}

static inline ssize_t sent(bool matters, int fd, ssize_t result, size_t offered)
{
	if (matters)
		traffic_sent(fd, result, offered);
	return result;
}

static size_t size_of(const struct iovec *vector, size_t count)
{
	size_t size = 0;
	for (size_t i = 0; i < count && i < UIO_MAXIOV; i++)
		size += vector[i].iov_len;
	return size;
}

__attribute__((hot)) ssize_t hook_write(int fd, const void *bytes, size_t size)
{
	bool matters = sending(fd, NO_PEER, bytes, size);
	return sent(matters, fd, ORIGINAL(write)(fd, bytes, size), size);
}

ssize_t hook_writev(int fd, const struct iovec *vector, int count)
{
	struct iovec first = first_of(vector, count < 0 ? 0 : count);
	bool matters = sending(fd, NO_PEER, first.iov_base, first.iov_len);
	return sent(matters, fd, ORIGINAL(writev)(fd, vector, count),
	            matters ? size_of(vector, count) : 0);
}

ssize_t hook_send(int fd, const void *bytes, size_t size, int flags)
{
	bool matters = sending(fd, NO_PEER, bytes, size);
	return sent(matters, fd, ORIGINAL(send)(fd, bytes, size, flags), size);
}

ssize_t hook_sendto(int fd, const void *bytes, size_t size, int flags, __CONST_SOCKADDR_ARG to,
                    socklen_t length)
{
	bool matters = sending(fd, (struct peer){ to.__sockaddr__, length }, bytes, size);
	return sent(matters, fd, ORIGINAL(sendto)(fd, bytes, size, flags, to, length), size);
}

ssize_t hook_sendmsg(int fd, const struct msghdr *header, int flags)
{
	if (!header)
		return ORIGINAL(sendmsg)(fd, header, flags);
	struct iovec first = first_of(header->msg_iov, header->msg_iovlen);
	bool matters = sending(fd, (struct peer){ header->msg_name, header->msg_namelen },
	                       first.iov_base, first.iov_len);
	return sent(matters, fd, ORIGINAL(sendmsg)(fd, header, flags),
	            matters ? size_of(header->msg_iov, header->msg_iovlen) : 0);
}

ssize_t hook_sendfile(int fd, int source, off_t *offset, size_t size)
{
	bool matters = sending(fd, NO_PEER, NULL, size);
	return sent(matters, fd, ORIGINAL(sendfile)(fd, source, offset, size), size);
}

static bool accepting(void)
{
	traffic_waiting(WAIT_FOR_EVENTS);
	return timing_accepting();
}

static int accepted(bool has_rested, int fd)
{
	if (has_rested)
		timing_accepted(fd);
	if (fd >= 0)
		traffic_opened(fd, true, NO_PEER);
	return fd;
}

int hook_accept(int listener, __SOCKADDR_ARG from, socklen_t *length)
{
	bool rests = accepting();
	return accepted(rests, ORIGINAL(accept)(listener, from, length));
}

int hook_accept4(int listener, __SOCKADDR_ARG from, socklen_t *length, int flags)
{
	bool rests = accepting();
	return accepted(rests, ORIGINAL(accept4)(listener, from, length, flags));
}

int hook_connect(int fd, __CONST_SOCKADDR_ARG to, socklen_t length)
{
	int result = ORIGINAL(connect)(fd, to, length);
	if (result == 0 || errno == EINPROGRESS)
		traffic_opened(fd, false, (struct peer){ to.__sockaddr__, length });
	return result;
}

int hook_close(int fd)
{
	traffic_closing(fd);
	return ORIGINAL(close)(fd);
}

int hook___close_nocancel(int fd)
{
	traffic_closing(fd);
	return ORIGINAL(__close_nocancel)(fd);
}

int hook_dup2(int source, int fd)
{
	if (source != fd)
		traffic_closing(fd);
	return ORIGINAL(dup2)(source, fd);
}

int hook_dup3(int source, int fd, int flags)
{
	if (source != fd)
		traffic_closing(fd);
	return ORIGINAL(dup3)(source, fd, flags);
}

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
