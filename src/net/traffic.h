/* The connections of all listeners, and the one budget for the bytes that their requests hold.
 *
 * When either runs out, room is made at the cost of whoever wastes it: a slow upload or a waiting
 * connection is cut, which clients answer by sending again. A connection whose request is being
 * handled is never cut. Any thread may call. docs/server.md states the same figures. */
#pragma once

#include <sys/queue.h>

#include "base/units.h"
#include "net/endpoint.h"

#define TRAFFIC_MAX_CONNECTIONS 1024
#define TRAFFIC_BUDGET_BYTES ((size_t)256 << 20)

struct traffic;

/* A connection. Only `peer` is for its owner to read. */
struct visitor {
	struct address_text peer;
	struct traffic *traffic;
	int fd;
	int64_t waiting_since_ns;
	bool is_served, is_cut;
	LIST_ENTRY(visitor) entry;
};

/* One request's part of the budget. */
struct claim {
	struct visitor *visitor;
	size_t bytes;
	int64_t began_ns;
	bool is_arriving;
	LIST_ENTRY(claim) entry;
};

struct traffic_figures {
	size_t connections, held_bytes;
	uint64_t cut_connections;
};

struct traffic *traffic_new(void); /* raises the limit on open files to what it needs */
void traffic_free(struct traffic *traffic);
struct traffic_figures traffic_figures(struct traffic *traffic);
/* Cuts what is past its deadline. Call it about once a second. */
void traffic_sweep(struct traffic *traffic);
/* Gives open requests a moment to end, then cuts every connection, and all that follow. */
void traffic_drain(struct traffic *traffic);

/* The visitor must leave before its socket is closed. It may be cut from the start. */
struct visitor *visitor_enter(struct traffic *traffic, int fd);
void visitor_leave(struct visitor *visitor);

void claim_open(struct claim *claim, struct visitor *visitor);
/* False if there is no room, even after a short wait. */
bool claim_grow(struct claim *claim, size_t bytes);
void claim_release(struct claim *claim); /* all its bytes */
/* The request has arrived whole. Its handler runs between these two. */
void claim_begin_service(struct claim *claim);
void claim_end_service(struct claim *claim);
void claim_close(struct claim *claim);
