/* The task that has the store drop what is too old or too much, and tidy up. */
#pragma once

#include "server/server.h"

void retention_start(struct server *server);
