#include "net/endpoint.h"

#include <arpa/inet.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <unistd.h>

#include "base/slice.h"

union address {
	struct sockaddr any;
	struct sockaddr_in v4;
	struct sockaddr_in6 v6;
};

struct host_and_port {
	char host[NI_MAXHOST];
	const char *port;
};

static int split_address(const char *address, struct host_and_port *out, struct error *err)
{
	const char *colon = strrchr(address, ':');
	int64_t port = -1;
	if (!colon || colon == address || !slice_to_int(slice_of(colon + 1), &port) || port < 0 ||
	    port > UINT16_MAX)
		return error_set(err, -EINVAL, "expected HOST:PORT, such as 127.0.0.1:7840");
	struct slice host = { address, colon - address };
	if (slice_starts_with(host, "[") && slice_ends_with(host, "]"))
		host = slice_range(host, 1, host.length - 1);
	snprintf(out->host, sizeof(out->host), "%.*s", SLICE_ARGS(host));
	out->port = colon + 1;
	return 0;
}

int endpoint_check_address(const char *address, struct error *err)
{
	struct host_and_port parts;
	return split_address(address, &parts, err);
}

static struct address_text host_text(const union address *address)
{
	struct address_text host = { "" };
	if (address->any.sa_family == AF_INET6)
		inet_ntop(AF_INET6, &address->v6.sin6_addr, host.text, sizeof(host.text));
	else
		inet_ntop(AF_INET, &address->v4.sin_addr, host.text, sizeof(host.text));
	return host;
}

static void describe(struct endpoint *endpoint)
{
	union address bound = { 0 };
	socklen_t length = sizeof(bound);
	getsockname(endpoint->fd, &bound.any, &length);
	bool is_v6 = bound.any.sa_family == AF_INET6;
	endpoint->is_loopback =
		is_v6 ? IN6_IS_ADDR_LOOPBACK(&bound.v6.sin6_addr)
		      : ntohl(bound.v4.sin_addr.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
	snprintf(endpoint->address.text, sizeof(endpoint->address.text),
	         is_v6 ? "[%.45s]:%u" : "%.45s:%u", host_text(&bound).text,
	         ntohs(is_v6 ? bound.v6.sin6_port : bound.v4.sin_port));
}

/* Returns the socket, or a negative errno. */
static int listen_on(const struct addrinfo *place)
{
	int fd = socket(place->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	if (fd < 0)
		return -errno;
	int on = 1;
	setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on));
	setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof(on));
	if (bind(fd, place->ai_addr, place->ai_addrlen) == 0 && listen(fd, SOMAXCONN) == 0)
		return fd;
	int rc = -errno;
	close(fd);
	return rc;
}

int endpoint_open(struct endpoint *endpoint, const char *address, struct error *err)
{
	struct host_and_port parts = { 0 };
	int rc = split_address(address, &parts, err);
	if (rc)
		return rc;
	struct addrinfo hints = { .ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV };
	struct addrinfo *places = NULL;
	rc = getaddrinfo(parts.host, parts.port, &hints, &places);
	if (rc)
		return error_set(err, -EINVAL, "%s", gai_strerror(rc));

	int fd = -EADDRNOTAVAIL;
	for (const struct addrinfo *place = places; place; place = place->ai_next) {
		fd = listen_on(place);
		if (fd >= 0 || fd == -EADDRINUSE)
			break;
	}
	freeaddrinfo(places);
	if (fd < 0)
		return error_set(err, fd, "%s", strerror(-fd));
	endpoint->fd = fd;
	describe(endpoint);
	return 0;
}

struct address_text endpoint_peer_of(int fd)
{
	union address peer = { 0 };
	socklen_t length = sizeof(peer);
	getpeername(fd, &peer.any, &length);
	return host_text(&peer);
}
