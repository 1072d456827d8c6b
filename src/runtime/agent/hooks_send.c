/* The hooks on calls that send. */
#include "runtime/agent/hooks.h"
#include "runtime/agent/passing.h"
#include "runtime/agent/traffic.h"
#include "wire/protocol.h"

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

static size_t size_of(const struct msghdr *header)
{
	size_t size = 0;
	for (size_t i = 0; i < header->msg_iovlen; i++)
		size += header->msg_iov[i].iov_len;
	return size;
}

__attribute__((hot)) ssize_t hook_write(int fd, const void *bytes, size_t size)
{
	bool matters = sending(fd, NO_PEER, bytes, size);
	return sent(matters, fd, ORIGINAL(write)(fd, bytes, size), size);
}

/* A send of several pieces. Nothing that describes them is read before it is known to be there,
 * since the program may be counting on EFAULT. */
struct pieces {
	enum {
		PIECES_IGNORED,
		PIECES_PASSING,
		PIECES_FOLLOWED
	} way;
	size_t size; /* if they are followed */
};

static struct pieces sending_pieces(int fd, const struct msghdr *header, bool is_header_ours)
{
	if (LIKELY(passing_sending(fd, 0)))
		return (struct pieces){ .way = PIECES_PASSING };
	if (!traffic_may_matter(fd))
		return (struct pieces){ .way = PIECES_IGNORED };

	bool is_there = (is_header_ours || agent_can_read(header, sizeof(*header))) &&
	                header->msg_iovlen <= UIO_MAXIOV &&
	                agent_can_read(header->msg_iov, header->msg_iovlen * sizeof(struct iovec));
	struct iovec first = is_there ? first_piece(header->msg_iov, header->msg_iovlen) : NO_PIECE;
	if (is_there && !first.iov_len)
		return (struct pieces){ .way = PIECES_IGNORED };
	struct peer peer =
		is_there ? (struct peer){ header->msg_name, header->msg_namelen } : NO_PEER;
	struct message start = { first.iov_base, first.iov_base ? first.iov_len : 0 };
	if (!traffic_sending(fd, LAYER_SOCKET, peer, start))
		return (struct pieces){ .way = PIECES_IGNORED };
	return (struct pieces){ PIECES_FOLLOWED, is_there ? size_of(header) : 0 };
}

/* Of pieces that the kernel has just sent, so they can be read. */
static bool is_go_ahead(const struct msghdr *header)
{
	char text[PROTOCOL_GO_AHEAD_BYTES];
	size_t length = 0;
	for (size_t i = 0; i < header->msg_iovlen; i++) {
		const struct iovec *piece = &header->msg_iov[i];
		for (size_t at = 0; at < piece->iov_len && length < sizeof(text); at++)
			text[length++] = ((const char *)piece->iov_base)[at];
	}
	return protocol_is_go_ahead((struct message){ text, length });
}

static ssize_t sent_pieces(struct pieces pieces, int fd, ssize_t result,
                           const struct msghdr *header)
{
	if (pieces.way == PIECES_IGNORED)
		return result;
	if (UNLIKELY(result == PROTOCOL_GO_AHEAD_BYTES) && is_go_ahead(header))
		traffic_sent_go_ahead(fd);
	if (pieces.way == PIECES_FOLLOWED)
		return sent(true, fd, result, pieces.size);
	size_t offered = result < 0 ? SIZE_MAX : size_of(header);
	return sent(UNLIKELY(offered > SHORT_REPLY_BYTES), fd, result, offered);
}

ssize_t hook_writev(int fd, const struct iovec *vector, int count)
{
	const struct msghdr header = { .msg_iov = (struct iovec *)vector, .msg_iovlen = count };
	struct pieces pieces = sending_pieces(fd, &header, true);
	return sent_pieces(pieces, fd, ORIGINAL(writev)(fd, vector, count), &header);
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
	struct pieces pieces = sending_pieces(fd, header, false);
	return sent_pieces(pieces, fd, ORIGINAL(sendmsg)(fd, header, flags), header);
}

ssize_t hook_sendfile(int fd, int source, off_t *offset, size_t size)
{
	bool matters = sending(fd, NO_PEER, NULL, size);
	return sent(matters, fd, ORIGINAL(sendfile)(fd, source, offset, size), size);
}
