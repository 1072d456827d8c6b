/* The hooks on calls that receive. */
#include "runtime/agent/hooks.h"
#include "runtime/agent/passing.h"
#include "runtime/agent/timing.h"
#include "runtime/agent/traffic.h"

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
		traffic_received(fd, LAYER_SOCKET, message, result);
	return result;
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
	return go_on(rests,
	             result > 0 ? received(fd, result, first_piece(vector, count), 0) : result);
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
		received(fd, result, first_piece(header->msg_iov, header->msg_iovlen), flags);
	return go_on(rests, result);
}
