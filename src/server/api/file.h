#pragma once

#include "server/server.h"

void api_add_file_route(struct server *server);
