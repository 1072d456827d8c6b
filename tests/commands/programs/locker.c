/* locker PORT: serves one client at a time, as a database's backend does. It awaits requests in one
 * epoll set, and for "UPDATE 1" waits in another, within what looks like the C++ library. */
#include <arpa/inet.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <unistd.h>

#define LOCK_WAIT_MS 30

static volatile long total;
static void acquire(int latch);

__attribute__((noinline)) static void serve(int connection, int latch)
{
	int poller = epoll_create1(0);
	struct epoll_event event = { .events = EPOLLIN };
	epoll_ctl(poller, EPOLL_CTL_ADD, connection, &event);
	for (;;) {
		char request[64] = "";
		epoll_wait(poller, &event, 1, -1);
		if (read(connection, request, sizeof(request) - 1) <= 0)
			break;
		if (strcmp(request, "UPDATE 1") == 0)
			acquire(latch); /* the contended call */
		if (write(connection, "\n", 1) < 0)
			break;
	}
	close(poller);
	close(connection);
}

int main(int argc, char **argv)
{
	struct sockaddr_in address = { .sin_family = AF_INET,
		                       .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
	address.sin_port = htons(argc > 1 ? strtol(argv[1], NULL, 10) : 0);
	int listener = socket(AF_INET, SOCK_STREAM, 0);
	if (listener < 0 || bind(listener, (struct sockaddr *)&address, sizeof(address)) ||
	    listen(listener, 8))
		return 1;
	int latch = epoll_create1(0);
	for (int connection; (connection = accept(listener, NULL, NULL)) >= 0;)
		serve(connection, latch);
	return 1;
}

#line 1 "/usr/include/c++/12/mutex"
__attribute__((noinline)) static void acquire(int latch)
{
	struct epoll_event event;
	total += epoll_wait(latch, &event, 1, LOCK_WAIT_MS);
}
