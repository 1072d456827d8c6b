/* The routes under /api/v1 that read the stored traces; docs/openapi.yaml describes them. */
#pragma once

#include "server/analyst/analyst.h"

/* Adds the routes, if the server has the API's role. */
void api_start(struct server *server, struct analyst *analyst);
