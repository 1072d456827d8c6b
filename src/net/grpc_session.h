/* One HTTP/2 connection, by nghttp2. Its calls are handled one at a time, as each is complete. */
#pragma once

#include "net/listener.h"

/* Returns when the connection has ended. The socket stays the caller's. */
void grpc_session_run(const struct listener_setup *setup, struct visitor *visitor, int fd);
