#include "store_traffic.h"

#include <math.h>
#include <stdio.h>

#include "base/map.h"
#include "base/units.h"

#define ROUTE_COUNT 10
#define SERVICE_COUNT 5
#define FIRST_START_NS (INT64_C(1700000000) * NS_PER_S)
#define NS_BETWEEN_SPANS 2000

struct trace_id traffic_trace_id(uint64_t trace)
{
	return (struct trace_id){ hash_pair(trace, 1), hash_pair(trace, 2) };
}

const struct symbol *traffic_route(uint64_t number)
{
	char text[32];
	snprintf(text, sizeof(text), "/api/v1/things%d/{id}", (int)(number % ROUTE_COUNT));
	return symbol_of(text);
}

static const struct resource *resource_of(struct arena *arena, size_t service)
{
	struct slice name = slice_of(arena_printf(arena, "service-%zu", service));
	struct attribute attributes[] = {
		attribute_string(arena, SYMBOL("host.name"), name),
		attribute_string(arena, SYMBOL("telemetry.sdk.language"), slice_of("nodejs")),
	};
	return resource_intern(symbol_intern(name), (struct attributes){ attributes, 2 });
}

static struct attributes attributes_of(struct arena *arena, const struct span *span)
{
	uint64_t random = hash_pair(span->id, 4);
	struct slice user = slice_of(arena_printf(arena, "user-%d", (int)(random % 100000)));
	struct attribute *items = ARENA_NEW(arena, struct attribute, 5);
	items[0] = attribute_string(arena, SYMBOL("http.request.method"),
	                            slice_of(random >> 62 ? "GET" : "POST"));
	items[1] = attribute_string(arena, SYMBOL("http.route"), symbol_slice(span->name));
	items[2] = attribute_int(SYMBOL("http.response.status_code"), span->status ? 500 : 200);
	items[3] = attribute_string(arena, SYMBOL("user.id"), user);
	items[4] =
		attribute_int(SYMBOL("http.response.body.size"), (int64_t)(random >> 32) % 10000);
	return (struct attributes){ items, 5 };
}

struct span_batch traffic_spans(size_t first, size_t count, size_t spans_per_trace)
{
	struct span_batch batch = { 0 };
	const struct resource *resources[SERVICE_COUNT];
	for (size_t i = 0; i < SERVICE_COUNT; i++)
		resources[i] = resource_of(&batch.arena, i);
	struct span_extras *extras = ARENA_NEW(&batch.arena, struct span_extras, 1);
	extras->scope_name = SYMBOL("@opentelemetry/instrumentation-http");

	for (size_t number = first; number < first + count; number++) {
		size_t place = number % spans_per_trace;
		uint64_t random = hash_pair(number, 5);
		struct span span = {
			.trace = traffic_trace_id(number / spans_per_trace),
			.id = hash_pair(number, 3),
			.parent_id = place ? hash_pair(number - 1 - random % place, 3) : 0,
			.start_ns = FIRST_START_NS +
			            (int64_t)(number * NS_BETWEEN_SPANS + random % NS_PER_MS),
			.resource = resources[place % SERVICE_COUNT],
			.extras = extras,
			.kind = SPAN_KIND_SERVER,
			.status = (random >> 24) % 100 ? SPAN_STATUS_UNSET : SPAN_STATUS_ERROR,
		};
		double tail = -log(((double)(random >> 32) + 1) / 0x1p32);
		span.end_ns = span.start_ns + (int64_t)((1 + 5 * tail) * NS_PER_MS);
		span.name = traffic_route(span.trace.low + place);
		span.attributes = attributes_of(&batch.arena, &span);
		vec_push(&batch.spans, span);
	}
	return batch;
}

struct request_row traffic_row(const struct span *root, size_t spans_per_trace)
{
	return (struct request_row){
		.trace = root->trace,
		.group = root->name,
		.service = root->resource->service,
		.operation = root->name,
		.start_ns = root->start_ns,
		.duration_ns = span_duration_ns(root),
		.weight = 1,
		.span_count = spans_per_trace,
		.has_failed = root->status == SPAN_STATUS_ERROR,
	};
}
