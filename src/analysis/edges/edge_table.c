#include "analysis/edges/edge_table.h"

#include <math.h>

/* Scratch, per span of the request being added. */
struct span_notes {
	uint32_t site;
	double own_ns;
};

static uint64_t pack(uint32_t a, uint32_t b)
{
	return (uint64_t)a << 32 | b;
}

static uint32_t find_operation(struct edge_table *table, const struct span *span)
{
	struct frame frame = { span->resource->service, naming_operation(&table->naming, span) };
	uint32_t index = map_get_or_add(&table->operation_index, frame.service->hash,
	                                frame.name->hash, table->operations.count);
	if (index == table->operations.count)
		vec_push(&table->operations, frame);
	return index;
}

static uint32_t find_context(struct edge_table *table, uint32_t parent, uint32_t operation)
{
	uint32_t index =
		map_get_or_add(&table->context_index, parent, operation, table->contexts.count);
	if (index < table->contexts.count)
		return index;

	struct frame frame = table->operations.items[operation];
	bool ignored = (parent != INDEX_NONE && table->contexts.items[parent].ignored) ||
	               patterns_name_point(&table->config->ignored, frame.service, frame.name);
	vec_push(&table->contexts, (struct context){ parent, operation, ignored });
	return index;
}

static uint32_t find_site(struct edge_table *table, struct site site)
{
	uint32_t index =
		map_get_or_add(&table->site_index, site.operation, site.callee, table->sites.count);
	if (index == table->sites.count)
		vec_push(&table->sites, site);
	return index;
}

static uint32_t find_edge(struct edge_table *table, struct edge edge)
{
	uint32_t index = map_get_or_add(&table->edge_index, pack(edge.context, edge.site),
	                                pack(edge.after, edge.before), table->edges.count);
	if (index == table->edges.count)
		vec_push(&table->edges, edge);
	return index;
}

uint32_t trace_callee(const struct trace *trace, uint32_t span)
{
	span_for_each_child(child, trace, span) {
		if (trace->spans[child].flags & SPAN_REMOTE)
			return child;
	}
	return SPAN_NONE;
}

static uint32_t operation_or_none(const struct edge_table *table, const struct request *request,
                                  uint32_t span)
{
	return span == SPAN_NONE ? INDEX_NONE : request_operation(table, request, span);
}

static void name_spans(struct edge_table *table, struct request *request)
{
	const struct span *spans = request->trace->spans;
	uint32_t count = spans[0].descendants + 1;
	uint32_t *contexts = ARENA_NEW(&table->arena, uint32_t, count);
	for (uint32_t i = 0; i < count; i++) {
		uint32_t parent = i ? contexts[spans[i].parent] : INDEX_NONE;
		contexts[i] = find_context(table, parent, find_operation(table, &spans[i]));
	}
	request->contexts = contexts;

	vec_reserve(&table->notes, count);
	for (uint32_t i = 0; i < count; i++) {
		struct site site = {
			.operation = request_operation(table, request, i),
			.callee =
				operation_or_none(table, request, trace_callee(request->trace, i)),
		};
		table->notes.items[i] = (struct span_notes){ .site = find_site(table, site) };
	}
}

static struct piece make_piece(struct edge_table *table, const struct request *request,
                               struct segment segment)
{
	const struct span_notes *notes = &table->notes.items[segment.span];
	struct edge edge = {
		.context = request->contexts[segment.span],
		.site = notes->site,
		.after = operation_or_none(table, request, segment.after),
		.before = operation_or_none(table, request, segment.before),
	};
	double cost_ns = request->trace->spans[segment.span].probe_cost_ns;
	double real_part = cost_ns ? fmax(0, 1 - cost_ns / fmax(notes->own_ns, 1)) : 1;
	return (struct piece){
		.segment = segment,
		.time_ns = (double)segment.duration_ns * real_part,
		.edge = find_edge(table, edge),
	};
}

static void cut_into_pieces(struct edge_table *table, struct request *request)
{
	table->path.stays_out_of_kernel = true;
	table->path.oracle = table->oracle;
	critical_path_find(&table->path, request->trace, 0);
	critical_path_add_side_branches(&table->path, request->trace);
	vec_for_each(segment, &table->path.segments)
		table->notes.items[segment->span].own_ns += (double)segment->duration_ns;

	struct piece *pieces = ARENA_NEW(&table->arena, struct piece, table->path.segments.count);
	vec_for_each(segment, &table->path.segments) {
		struct piece piece = make_piece(table, request, *segment);
		double critical_ns = segment->branch ? 0 : piece.time_ns;
		request->latency_ns += critical_ns;
		if (table->contexts.items[request->contexts[segment->span]].ignored) {
			request->ignored_ns += critical_ns;
			continue;
		}
		pieces[request->piece_count++] = piece;
		request->critical_count += !segment->branch;
	}
	request->pieces = pieces;
}

struct request *edge_table_add(struct edge_table *table, const struct trace *trace,
                               const struct symbol *type)
{
	if (!trace_is_timed(trace))
		return NULL;

	struct request request = {
		.trace = trace,
		.type = type ? type : naming_request_type(&table->naming, trace),
	};
	name_spans(table, &request);
	cut_into_pieces(table, &request);
	vec_push(&table->requests, request);
	return vec_last(&table->requests);
}

request_list edge_table_list_requests(const struct edge_table *table)
{
	request_list all = { 0 };
	vec_for_each(request, &table->requests)
		vec_push(&all, request);
	return all;
}

void edge_table_free(struct edge_table *table)
{
	vec_free(&table->requests);
	vec_free(&table->operations);
	vec_free(&table->contexts);
	vec_free(&table->sites);
	vec_free(&table->edges);
	vec_free(&table->notes);
	map_free(&table->operation_index);
	map_free(&table->context_index);
	map_free(&table->site_index);
	map_free(&table->edge_index);
	naming_free(&table->naming);
	critical_path_free(&table->path);
	arena_free(&table->arena);
}

struct frame edge_table_frame(const struct edge_table *table, uint32_t operation)
{
	return operation == INDEX_NONE ? (struct frame){ 0 } : table->operations.items[operation];
}

struct place edge_table_place(const struct edge_table *table, uint32_t site)
{
	return (struct place){
		.operation = edge_table_frame(table, table->sites.items[site].operation),
		.callee = edge_table_frame(table, table->sites.items[site].callee),
	};
}

bool context_is_within(const struct edge_table *table, uint32_t context, uint32_t outer)
{
	while (context != INDEX_NONE && context > outer)
		context = table->contexts.items[context].parent;
	return context == outer;
}
