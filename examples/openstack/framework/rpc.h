/* Calls between services, over pooled TCP connections on loopback. Any thread may make one. */
#pragma once

#include <netinet/in.h>

#include "framework/task.h"

#define RPC_MAX_IDLE 64

struct rpc_method {
	const char *name;
	request_handler *handle;
};

struct service {
	const char *name;
	const struct rpc_method *methods; /* the last has no name */
	bool is_public;                   /* users call it, and its handlers start the requests */

	/* Set by rpc_listen(). */
	int listener;
	struct sockaddr_in address;
	pthread_mutex_t lock;
	int idle[RPC_MAX_IDLE]; /* this process's spare connections to the service */
	int idle_count;
};

/* Takes a free port. Processes forked afterwards know where to find the service. */
void rpc_listen(struct service *service);
/* Answers calls from now on, with a thread for each connection. */
void rpc_serve(struct service *service);

/* A call within a request. */
bool rpc_call(struct service *service, const char *method, const struct request *request);
/* A call from outside the cloud, which is not traced. */
bool rpc_call_as_user(struct service *service, const char *method, const struct request *request);
