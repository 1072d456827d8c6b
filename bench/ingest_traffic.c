#include "ingest_traffic.h"

#include <stdio.h>

#include "base/map.h"
#include "base/units.h"
#include "formats/protobuf/wire.h"
#include "formats/writers/proto_writer.h"

/* Where a span's fields lie, as put_span() writes them. A root ends without the last. */
enum {
	AT_TRACE_ID = 2,
	AT_SPAN_ID = 20,
	AT_START = 29,
	AT_END = 38,
	AT_PARENT_TAG = 46,
	AT_PARENT_ID = 48,
};

#define PARENT_TAG WIRE_TAG(4, WIRE_BYTES)
#define FAULTY_STEP 5

static const char *const services[ROUND_SERVICES] = { "gateway", "orders", "catalog", "payments" };
static const char *const routes[] = { "GET /orders", "POST /orders", "GET /cart",
	                              "POST /checkout" };

/* In depth-first order. */
static const struct step {
	int parent, service;
	const char *name;
	int64_t own_us;
} steps[SPANS_PER_TRACE] = {
	{ -1, 0, NULL, 200 },
	{ 0, 0, "authenticate", 300 },
	{ 0, 1, "handle order", 200 },
	{ 2, 1, "SELECT orders", 900 },
	{ 2, 2, "get product", 100 },
	{ 4, 2, "read cache", 150 },
	{ 4, 2, "apply prices", 250 },
	{ 2, 3, "authorize", 200 },
	{ 7, 3, "INSERT ledger", 1200 },
	{ 0, 0, "render", 500 },
};

struct request {
	uint64_t trace[2], ids[SPANS_PER_TRACE];
	int64_t start_ns[SPANS_PER_TRACE], end_ns[SPANS_PER_TRACE];
	uint64_t traits;
	bool misses_cache;
};

static uint64_t next_random(uint64_t *random)
{
	return hash_pair(++*random, 0);
}

static void put_text(struct buffer *out, uint32_t field, const char *key, const char *text)
{
	size_t pair = proto_open(out, field);
	proto_put_bytes(out, 1, slice_of(key));
	size_t value = proto_open(out, 2);
	proto_put_bytes(out, 1, slice_of(text));
	proto_close(out, value);
	proto_close(out, pair);
}

static void put_number(struct buffer *out, const char *key, uint64_t number)
{
	size_t pair = proto_open(out, 9);
	proto_put_bytes(out, 1, slice_of(key));
	size_t value = proto_open(out, 2);
	proto_put_varint(out, 3, number);
	proto_close(out, value);
	proto_close(out, pair);
}

static void put_attributes(struct buffer *out, const struct request *request, int step,
                           uint64_t *random)
{
	static const char *const regions[] = { "eu-west-1", "us-east-1", "ap-south-1" };
	char customer[32];
	snprintf(customer, sizeof(customer), "customer-%u", (unsigned)(request->traits % 10000));
	bool is_miss = step == FAULTY_STEP && request->misses_cache;
	put_text(out, 9, "customer.id", customer);
	put_text(out, 9, "cloud.region", regions[(request->traits >> 16) % ARRAY_LEN(regions)]);
	put_text(out, 9, "outcome", is_miss ? "miss" : "ok");
	put_number(out, "thread.id", next_random(random) % 16);
	put_number(out, "message.size", next_random(random) % 4096);
}

static void put_span(struct buffer *out, const struct request *request, int step, uint64_t *random)
{
	int parent = steps[step].parent;
	const char *name = steps[step].name ?: routes[(request->traits >> 32) % ARRAY_LEN(routes)];
	size_t span = proto_open(out, 2);
	proto_put_bytes(out, 1, (struct slice){ (const char *)request->trace, 16 });
	proto_put_bytes(out, 2, (struct slice){ (const char *)&request->ids[step], 8 });
	proto_put_fixed64(out, 7, request->start_ns[step]);
	proto_put_fixed64(out, 8, request->end_ns[step]);
	if (parent >= 0)
		proto_put_bytes(out, 4, (struct slice){ (const char *)&request->ids[parent], 8 });
	proto_put_bytes(out, 5, slice_of(name));
	put_attributes(out, request, step, random);
	proto_close(out, span);
}

static struct request make_request(int64_t now_ns, uint64_t *random)
{
	struct request request = { .trace = { next_random(random), next_random(random) } };
	request.traits = next_random(random);
	request.misses_cache = next_random(random) % 8 == 0;
	for (int step = 0; step < SPANS_PER_TRACE; step++) {
		int64_t own_ns = steps[step].own_us * NS_PER_US;
		request.ids[step] = next_random(random);
		request.start_ns[step] = now_ns;
		now_ns += own_ns + (int64_t)(next_random(random) % (own_ns / 2));
		if (step == FAULTY_STEP && request.misses_cache)
			now_ns += 30 * NS_PER_MS;
		for (int open = step; open >= 0; open = steps[open].parent)
			request.end_ns[open] = now_ns;
	}
	return request;
}

static void wrap(struct batch *batch, const char *service, struct slice spans)
{
	struct buffer *out = &batch->bytes;
	size_t group = proto_open(out, 1);
	size_t resource = proto_open(out, 1);
	put_text(out, 1, "service.name", service);
	put_text(out, 1, "host.name", service);
	proto_close(out, resource);
	proto_put_bytes(out, 2, spans);
	proto_close(out, group);

	struct slice rest = slice_range(buffer_slice(out), out->length - spans.length, out->length);
	for (struct wire_field span; wire_take_field(&rest, &span);)
		vec_push(&batch->span_offsets, span.bytes.data - out->data);
}

void round_make(struct round *round, size_t trace_count, int64_t spread_ns, uint64_t *random)
{
	struct buffer spans[ROUND_SERVICES] = { 0 };
	for (size_t i = 0; i < trace_count; i++) {
		uint64_t slot_ns = spread_ns / trace_count + 1;
		struct request request = make_request(
			(int64_t)(i * slot_ns + next_random(random) % slot_ns), random);
		for (int step = 0; step < SPANS_PER_TRACE; step++)
			put_span(&spans[steps[step].service], &request, step, random);
	}
	for (size_t i = 0; i < ROUND_SERVICES; i++) {
		wrap(&round->batches[i], services[i], buffer_slice(&spans[i]));
		buffer_free(&spans[i]);
	}
}

static void add_to(char *place, uint64_t amount)
{
	uint64_t value = 0;
	memcpy(&value, place, sizeof(value));
	value += amount;
	memcpy(place, &value, sizeof(value));
}

void round_renew(struct round *round, int64_t start_ns, uint64_t *random)
{
	uint64_t salt = next_random(random);
	for (struct batch *batch = round->batches; batch < round->batches + ROUND_SERVICES;
	     batch++) {
		vec_for_each(offset, &batch->span_offsets) {
			char *span = batch->bytes.data + *offset;
			add_to(span + AT_TRACE_ID, salt);
			add_to(span + AT_TRACE_ID + sizeof(salt), ~salt * 3);
			add_to(span + AT_SPAN_ID, salt);
			add_to(span + AT_START, start_ns - round->start_ns);
			add_to(span + AT_END, start_ns - round->start_ns);
			if (span[AT_PARENT_TAG] == PARENT_TAG)
				add_to(span + AT_PARENT_ID, salt);
		}
	}
	round->start_ns = start_ns;
}

void round_free(struct round *round)
{
	for (size_t i = 0; i < ROUND_SERVICES; i++) {
		buffer_free(&round->batches[i].bytes);
		vec_free(&round->batches[i].span_offsets);
	}
}
