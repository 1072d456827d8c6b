/* The task that follows the store, and gives each trace of the server's share a request row. */
#pragma once

#include "server/server.h"

void worker_start(struct server *server);
