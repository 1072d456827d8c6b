/* The routes under /api/v1 that read the stored traces; docs/openapi.yaml describes them. */
#pragma once

#include "server/analyst/analyst.h"

struct api;
struct routes;

/* Adds the routes to the table. It borrows all three, and is freed once no handler runs. */
struct api *api_new(struct routes *routes, struct store *store, struct analyst *analyst);
void api_free(struct api *api); /* accepts NULL */
