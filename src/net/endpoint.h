/* A listening TCP socket. */
#pragma once

#include <netinet/in.h>
#include <stdbool.h>

#include "base/error.h"

struct address_text {
	char text[INET6_ADDRSTRLEN + sizeof("[]:65535")];
};

struct endpoint {
	int fd;
	bool is_loopback;
	struct address_text address; /* with the port that it really has */
};

/* `address` is HOST:PORT or [IPv6]:PORT, and port 0 is any free one. */
int endpoint_open(struct endpoint *endpoint, const char *address, struct error *err);
int endpoint_check_address(const char *address, struct error *err); /* its form alone */

struct address_text endpoint_peer_of(int fd); /* without the port */
