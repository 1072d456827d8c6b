/* Takes spans in OTLP and Zipkin's format, and acknowledges them once the store has them durably.
 * It keeps nothing but the quotas of names. */
#pragma once

#include "server/receive/quotas.h"
#include "server/routes.h"
#include "store/store.h"

struct receiver;

/* It borrows all three. */
struct receiver *receiver_new(struct store *store, struct quotas *quotas, struct metrics *metrics);
void receiver_free(struct receiver *receiver); /* accepts NULL */

void receiver_add_http_routes(struct receiver *receiver, struct routes *routes);
void receiver_add_grpc_routes(struct receiver *receiver, struct routes *routes);
