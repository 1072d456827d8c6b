/* The hooks on calls that open and close descriptors. */
#include <errno.h>

#include "runtime/agent/hooks.h"
#include "runtime/agent/timing.h"
#include "runtime/agent/traffic.h"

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
