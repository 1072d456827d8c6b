/* One address on which the server listens, with its routes and its rules of access. */
#pragma once

#include "net/listener.h"
#include "server/access.h"
#include "server/metrics.h"

enum door_purpose {
	DOOR_API,
	DOOR_OTLP_HTTP,
	DOOR_OTLP_GRPC,
	DOOR_ZIPKIN,
	DOOR_COUNT
};

/* A zeroed door is closed. It must not move once it is open. */
struct door {
	bool is_open;
	struct endpoint endpoint;
	struct routes routes;

	enum door_purpose purpose;
	struct access_policy policy;
	struct metrics *metrics;
	struct metric *answered;
	struct listener_setup setup;
	void *listener;
};

/* Takes the address. The caller then adds routes. */
int door_open(struct door *door, enum door_purpose purpose, const char *address, struct error *err);
/* Begins to answer. `identity` may be NULL. */
int door_listen(struct door *door, struct access_policy policy, const struct tls_identity *identity,
                struct traffic *traffic, struct metrics *metrics, struct error *err);
void door_close(struct door *door); /* after traffic_drain() */

const char *door_flag(enum door_purpose purpose); /* that gives its address */
