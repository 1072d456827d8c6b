/* errno, and calls that fail. */
#include <arpa/inet.h>
#include <errno.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>

#include "hazards.h"

#define UNTOUCHED EDOM
#define KEEPS_ERRNO(success) (errno = UNTOUCHED, CHECK((success) && errno == UNTOUCHED))
#define FAILS_WITH(code, call) CHECK((call) == -1 && errno == (code))

struct connection {
	int client, server;
};

KEPT static int swap_errno(int code)
{
	int former = errno;
	errno = (int)opaque(code);
	return former;
}

KEPT static struct connection connect_to_self(void)
{
	struct sockaddr_in inet = { AF_INET, .sin_addr = { htonl(INADDR_LOOPBACK) } };
	struct sockaddr *address = (struct sockaddr *)&inet;
	socklen_t size = sizeof(inet);
	int listener = socket(AF_INET, SOCK_STREAM, 0);
	struct connection ends = { socket(AF_INET, SOCK_STREAM, 0), -1 };
	CHECK(bind(listener, address, size) == 0 && getsockname(listener, address, &size) == 0);
	FAILS_WITH(ECONNREFUSED, connect(ends.client, address, size));
	FAILS_WITH(EINVAL, accept(listener, NULL, NULL));
	CHECK(listen(listener, 1) == 0);
	KEEPS_ERRNO(connect(ends.client, address, size) == 0);
	KEEPS_ERRNO((ends.server = accept(listener, NULL, NULL)) >= 0);
	KEEPS_ERRNO(close(listener) == 0);
	return ends;
}

CASE(error_codes)
{
	errno = 1;
	for (int code = 1; code < 300; code++)
		CHECK(swap_errno(code + 1) == code);

	char byte = 0;
	struct connection ends = connect_to_self();
	FAILS_WITH(EAGAIN, recv(ends.server, &byte, 1, MSG_DONTWAIT));
	KEEPS_ERRNO(write(ends.client, "?", 1) == 1);
	KEEPS_ERRNO(read(ends.server, &byte, 1) == 1);
	KEEPS_ERRNO(write(ends.server, "!", 1) == 1);
	KEEPS_ERRNO(read(ends.client, &byte, 1) == 1 && byte == '!');
	KEEPS_ERRNO(close(ends.client) == 0);
	FAILS_WITH(EBADF, write(ends.client, "?", 1));
	FAILS_WITH(EBADF, read(-1, &byte, 1));
	FAILS_WITH(ENOTCONN, write(socket(AF_UNIX, SOCK_DGRAM, 0), "?", 1));
}

CASE(bad_buffers)
{
	void *unreadable = mmap(NULL, getpagesize(), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	char byte = 0;
	struct connection ends = connect_to_self();
	FAILS_WITH(EFAULT, write(ends.client, unreadable, 100));
	FAILS_WITH(EFAULT, writev(ends.client, &(struct iovec){ unreadable, 100 }, 1));
	CHECK(write(ends.client, "?", 1) == 1 && read(ends.server, &byte, 1) == 1);
	FAILS_WITH(EFAULT, send(ends.server, unreadable, 100, 0));

	struct iovec piece = { &byte, 1 };
	int datagrams = socket(AF_INET, SOCK_DGRAM, 0);
	struct msghdr to_nowhere = { .msg_name = unreadable,
		                     .msg_namelen = sizeof(struct sockaddr_in),
		                     .msg_iov = &piece,
		                     .msg_iovlen = 1 };
	FAILS_WITH(EFAULT, sendto(datagrams, "?", 1, 0, unreadable, sizeof(struct sockaddr_in)));
	FAILS_WITH(EFAULT, sendmsg(datagrams, &to_nowhere, 0));
	FAILS_WITH(EFAULT, writev(ends.server, unreadable, 1));
	FAILS_WITH(EFAULT, sendmsg(ends.server, unreadable, 0));
	FAILS_WITH(EFAULT, sendmsg(ends.server,
	                           &(struct msghdr){ .msg_iov = unreadable, .msg_iovlen = 1 }, 0));
	FAILS_WITH(EFAULT, writev(STDERR_FILENO, unreadable, 1));
}
