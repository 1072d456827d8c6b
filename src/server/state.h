/* The server's parts, for the files that implement server.h. */
#pragma once

#include <pthread.h>

#include "server/door.h"
#include "server/receive/receiver.h"
#include "server/server.h"

struct hook {
	void (*call)(void *context);
	void *context;
	pthread_t thread; /* of a task */
};

struct server {
	struct server_options options;
	struct tokens tokens;
	struct tls_identity identity;
	struct store *store;
	bool has_unscreened_data; /* see heritage.h */
	struct metrics *metrics;
	struct traffic *traffic;
	struct quotas *quotas;
	struct receiver *receiver;
	struct door doors[DOOR_COUNT];

	VEC(struct hook) tasks, stops;
	size_t started_tasks;
	pthread_mutex_t lock; /* guards is_stopping */
	pthread_cond_t stopping;
	bool is_stopping;
};

/* /healthz, /metrics, /api/v1/about, and the page at /. */
void server_add_status_routes(struct server *server);
