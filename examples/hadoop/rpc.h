/* The one kind of call in this cluster: a request for a range of bytes. Each message carries the
 * two W3C headers, as HTTP would. */
#pragma once

#include <pythia/pythia.h>

#define DATA_NODES 3

enum server {
	SERVER_DATA_NODE, /* the first of them */
	SERVER_REGION = DATA_NODES,
	SERVER_NODE_MANAGER,
	SERVER_COUNT,
};

struct range {
	uint64_t offset, length;
};

struct call {
	struct range range;
	char traceparent[PYTHIA_TRACEPARENT_SIZE];
	char baggage[PYTHIA_BAGGAGE_SIZE];
	int connection;
};

/* A thread's connections, opened as they are needed. It starts as zeroes. */
struct connections {
	int to[SERVER_COUNT];
};

typedef void rpc_sink(void *context, const char *bytes, size_t length);
typedef void rpc_handler(struct connections *connections, const struct call *call);

/* Takes a port on loopback for each server, and tells the programs that are started later. */
void rpc_listen(int listeners[SERVER_COUNT]);
/* Answers calls for ever, with a thread for each connection. */
_Noreturn void rpc_serve(int listener, rpc_handler *handle);

/* A reply is any number of packets, and then its end. */
void rpc_send_packet(const struct call *call, const char *bytes, size_t length);
void rpc_end_reply(const struct call *call, struct pythia_span *request);

/* Gives each packet of the reply to `sink`, and returns their total length. */
uint64_t rpc_call(struct connections *connections, enum server server, struct range range,
                  rpc_sink *sink, void *context);
void rpc_hang_up(struct connections *connections);

#define PACKET_BYTES 65536
