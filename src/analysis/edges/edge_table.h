/* Requests, cut into edges: what every analysis of time starts from.
 *
 *   operation  the spans of one (templated) name in one service
 *   context    an operation, reached through one chain of callers
 *   site       an operation's own time in any context; or its link to one callee
 *   edge       a site in one context, between two consecutive points
 *   piece      one request's passage through an edge; repeats of a call share the edge
 *
 * All are numbered in order of first sight. The table borrows its traces. */
#pragma once

#include "analysis/edges/timed.h"
#include "config/config.h"
#include "result/group.h"
#include "trace/critical_path.h"
#include "trace/naming.h"

#define INDEX_NONE UINT32_MAX

struct context {
	uint32_t parent, operation;
	bool ignored; /* its variance is accepted, or that of a caller is */
};

struct site {
	uint32_t operation;
	uint32_t callee; /* INDEX_NONE unless it is a link */
};

struct edge {
	uint32_t context, site;
	uint32_t after, before; /* operations; INDEX_NONE at the span's own ends */
};

struct piece {
	struct segment segment;
	double time_ns; /* less what recording cost */
	uint32_t edge;
};

struct request {
	const struct trace *trace;
	const struct symbol *type;
	const uint32_t *contexts;   /* per span under the root */
	const struct piece *pieces; /* the critical path in order of time, then the side branches */
	uint32_t piece_count, critical_count;
	double latency_ns; /* less what recording cost */
	double ignored_ns; /* the part of it that has no pieces, being accepted */
	bool bystander;    /* not to be analysed: here only because it may fill a queue */
};

typedef VEC(const struct request *) request_list;

/* `piece` points at each in turn. */
#define request_for_each_piece(piece, request) FOR_FIRST_PIECES(piece, request, piece_count)
#define request_for_each_critical_piece(piece, request)                                            \
	FOR_FIRST_PIECES(piece, request, critical_count)
#define FOR_FIRST_PIECES(piece, request, count)                                                    \
	for (const struct piece *piece = (request)->pieces; /* NOLINT(bugprone-macro-*) */         \
	     (piece) < (request)->pieces + (request)->count; (piece)++)

/* Set `config`, perhaps `oracle`, and zero the rest. */
struct edge_table {
	const struct config *config;
	const struct path_oracle *oracle;
	VEC(struct request) requests;
	VEC(struct frame) operations;
	VEC(struct context) contexts;
	VEC(struct site) sites;
	VEC(struct edge) edges;

	struct map operation_index, context_index, site_index, edge_index;
	struct naming naming;
	struct critical_path path;
	VEC(struct span_notes) notes;
	struct arena arena;
};

/* Adds requests in order of start. `type` may be NULL, to work it out. The result is valid until
 * the next call; it is NULL unless the trace is timed. */
struct request *edge_table_add(struct edge_table *table, const struct trace *trace,
                               const struct symbol *type);
request_list edge_table_list_requests(const struct edge_table *table); /* the caller frees it */
void edge_table_free(struct edge_table *table);

struct frame edge_table_frame(const struct edge_table *table, uint32_t operation); /* takes NONE */
struct place edge_table_place(const struct edge_table *table, uint32_t site);

bool context_is_within(const struct edge_table *table, uint32_t context, uint32_t outer);

static inline uint32_t piece_site(const struct edge_table *table, const struct piece *piece)
{
	return table->edges.items[piece->edge].site;
}

static inline uint32_t request_operation(const struct edge_table *table,
                                         const struct request *request, uint32_t span)
{
	return table->contexts.items[request->contexts[span]].operation;
}

static inline bool request_has_failed(const struct request *request)
{
	return request->trace->spans[0].status == SPAN_STATUS_ERROR;
}

/* The span that answers this one's call; SPAN_NONE if its own time is no link. */
uint32_t trace_callee(const struct trace *trace, uint32_t span);
