#include "store/samples.h"

#include "base/map.h"
#include "support/unit.h"

struct trace_id sample_id(uint64_t trace)
{
	return (struct trace_id){ hash_pair(trace, 1), hash_pair(trace, 2) };
}

void sample_traces(struct span_batch *batch, uint64_t first, size_t count, size_t spans_each)
{
	const struct resource *resource = resource_intern(SYMBOL("shop"), (struct attributes){ 0 });
	for (size_t i = 0; i < count * spans_each; i++) {
		uint64_t trace = first + i / spans_each;
		uint64_t place = i % spans_each;
		struct attribute *attributes = ARENA_NEW(&batch->arena, struct attribute, 2);
		attributes[0] = attribute_int(SYMBOL("noise"), (int64_t)hash_pair(trace, place));
		attributes[1] = attribute_string(&batch->arena, SYMBOL("method"), slice_of("GET"));
		struct span span = {
			.trace = sample_id(trace),
			.id = place + 1,
			.parent_id = place,
			.start_ns = EPOCH_NS + (int64_t)(trace * NS_PER_MS + place * NS_PER_US),
			.name = place ? SYMBOL("query") : SYMBOL("GET /cart"),
			.resource = resource,
			.attributes = { attributes, 2 },
		};
		span.end_ns = span.start_ns + NS_PER_MS;
		vec_push(&batch->spans, span);
	}
}

static struct attributes odd_attributes(struct arena *arena)
{
	struct attribute members[] = { attribute_int(NULL, -1), attribute_double(NULL, 0.1) };
	struct attribute list = { SYMBOL("list"), VALUE_ARRAY, 2, .members = members };
	struct attribute all[] = {
		attribute_string(arena, SYMBOL("text"), slice_of("'\"\\\t\n é")),
		attribute_string(arena, SYMBOL(""), slice_of("")),
		attribute_int(SYMBOL("least"), INT64_MIN),
		attribute_double(SYMBOL("real"), -INFINITY),
		attribute_bool(SYMBOL("yes"), true),
		attribute_bool(SYMBOL("yes"), false),
		{ .key = SYMBOL("nothing"), .type = VALUE_EMPTY },
		{ SYMBOL("bytes"), VALUE_BYTES, 3, .text = "\xff\0\x01" },
		{ SYMBOL("map"), VALUE_MAP, 1, .members = &list },
		{ .key = SYMBOL("empty list"), .type = VALUE_ARRAY },
	};
	return attributes_clone(arena, (struct attributes){ all, ARRAY_LEN(all) });
}

static const struct span_extras *odd_extras(struct arena *arena)
{
	struct span_event events[] = { { INT64_MIN, "exception", odd_attributes(arena) },
		                       { EPOCH_NS, "", { 0 } } };
	struct span_link link = { sample_id(7), UINT64_MAX, odd_attributes(arena) };
	struct span_extras extras = {
		.trace_state = "ot=th:8",
		.status_message = "it broke",
		.scope_name = SYMBOL("library"),
		.events = arena_duplicate(arena, events, 2, sizeof(*events)),
		.links = arena_duplicate(arena, &link, 1, sizeof(link)),
		.event_count = 2,
		.link_count = 1,
	};
	return arena_duplicate(arena, &extras, 1, sizeof(extras));
}

void sample_oddities(struct span_batch *batch)
{
	size_t first = batch->spans.count;
	sample_traces(batch, 0, 1, 5);
	struct span *spans = batch->spans.items + first;
	spans[0].attributes = odd_attributes(&batch->arena);
	spans[0].extras = odd_extras(&batch->arena);
	spans[0].parent_id = 4;
	spans[1].resource = resource_intern(SYMBOL("it's"), odd_attributes(&batch->arena));
	spans[1].start_ns = INT64_MAX;
	spans[1].end_ns = INT64_MIN;
	spans[1].parent_id = UINT64_MAX;
	spans[2].start_ns = spans[2].end_ns = 0;
	spans[2].flags = SPAN_UNTIMED | SPAN_KERNEL;
	spans[2].attributes = (struct attributes){ 0 };
	spans[3].kind = SPAN_KIND_CONSUMER;
	spans[3].status = SPAN_STATUS_ERROR;
	spans[3].thread = UINT32_MAX;
	spans[3].probe_cost_ns = 35;
	spans[3].shift_ns = -17;
	spans[4].extras = odd_extras(&batch->arena);
}

struct request_row sample_row(uint64_t trace)
{
	return (struct request_row){
		.trace = sample_id(trace),
		.group = trace % 3 ? SYMBOL("shop GET /cart") : SYMBOL("bank it's"),
		.service = trace % 3 ? SYMBOL("shop") : SYMBOL("bank"),
		.operation = trace % 2 ? SYMBOL("odd") : SYMBOL("even"),
		.start_ns = EPOCH_NS + (int64_t)trace * NS_PER_MS,
		.duration_ns = (int64_t)(1 + hash_pair(trace, 3) % 1000) * 1001,
		.weight = trace % 5 ? 1 : 2.5,
		.span_count = 3,
		.has_failed = trace % 7 == 0,
	};
}

static void assert_same_attributes(struct attributes got, struct attributes want)
{
	assert_int_equal(got.count, want.count);
	assert_int_equal(attributes_hash(got), attributes_hash(want));
}

static void assert_same_text(const char *got, const char *want)
{
	assert_string_equal(got ? got : "(none)", want ? want : "(none)");
}

static void assert_same_extras(const struct span_extras *got, const struct span_extras *want)
{
	assert_same_text(got->trace_state, want->trace_state);
	assert_same_text(got->status_message, want->status_message);
	assert_ptr_equal(got->scope_name, want->scope_name);
	assert_ptr_equal(got->scope_version, want->scope_version);
	assert_int_equal(got->event_count, want->event_count);
	for (uint32_t i = 0; i < MIN(got->event_count, want->event_count); i++) {
		assert_int_equal(got->events[i].time_ns, want->events[i].time_ns);
		assert_same_text(got->events[i].name, want->events[i].name);
		assert_same_attributes(got->events[i].attributes, want->events[i].attributes);
	}
	assert_int_equal(got->link_count, want->link_count);
	for (uint32_t i = 0; i < MIN(got->link_count, want->link_count); i++) {
		assert_true(trace_id_equals(got->links[i].trace, want->links[i].trace));
		assert_int_equal(got->links[i].span, want->links[i].span);
		assert_same_attributes(got->links[i].attributes, want->links[i].attributes);
	}
}

void assert_same_span(const struct span *got, const struct span *want)
{
	static const struct span_extras none;
	assert_true(trace_id_equals(got->trace, want->trace));
	assert_int_equal(got->id, want->id);
	assert_int_equal(got->parent_id, want->parent_id);
	assert_int_equal(got->start_ns, want->start_ns);
	assert_int_equal(got->end_ns, want->end_ns);
	assert_int_equal(got->shift_ns, want->shift_ns);
	assert_ptr_equal(got->name, want->name);
	assert_ptr_equal(got->resource, want->resource);
	assert_int_equal(got->probe_cost_ns, want->probe_cost_ns);
	assert_int_equal(got->thread, want->thread);
	assert_int_equal(got->flags, want->flags);
	assert_int_equal(got->kind, want->kind);
	assert_int_equal(got->status, want->status);
	assert_same_attributes(got->attributes, want->attributes);
	assert_same_extras(got->extras ? got->extras : &none, want->extras ? want->extras : &none);
}

static int compare_spans(const void *left, const void *right)
{
	const struct span *a = left;
	const struct span *b = right;
	return a->trace.low != b->trace.low ? COMPARE(a->trace.low, b->trace.low)
	                                    : COMPARE(a->id, b->id);
}

void assert_same_spans(struct span_batch *got, struct span_batch *want)
{
	assert_int_equal(got->spans.count, want->spans.count);
	vec_sort(&got->spans, compare_spans);
	vec_sort(&want->spans, compare_spans);
	for (size_t i = 0; i < MIN(got->spans.count, want->spans.count); i++)
		assert_same_span(&got->spans.items[i], &want->spans.items[i]);
}
