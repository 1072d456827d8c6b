#include "node/native/stalls/norms.h"

#include "base/units.h"

#define REQUESTS_TO_KNOW 8
#define PATIENCE_NS (2 * NS_PER_S)
#define PATIENCE_WITH_UNKNOWN_NS (5 * NS_PER_S)
#define PATIENCE_IN_SLOWEST 5

void norms_free(struct norms *norms)
{
	vec_free(&norms->all);
	map_free(&norms->index);
}

static uint64_t key_of(const struct symbol *name)
{
	return name ? name->hash : 0;
}

static struct norm norm_of(const struct norms *norms, struct frame type)
{
	uint32_t index = map_get(&norms->index, type.service->hash, key_of(type.name));
	return index == MAP_MISSING ? (struct norm){ 0 } : norms->all.items[index];
}

static void add(struct norms *norms, struct frame type, int64_t duration_ns)
{
	uint32_t index = map_get_or_add(&norms->index, type.service->hash, key_of(type.name),
	                                norms->all.count);
	if (index >= norms->all.count)
		vec_push(&norms->all, (struct norm){ 0 });
	struct norm *norm = &norms->all.items[index];
	norm->count++;
	norm->slowest_ns = MAX(norm->slowest_ns, duration_ns);
}

void norms_note(struct norms *norms, struct frame type, int64_t duration_ns)
{
	add(norms, (struct frame){ .service = type.service }, duration_ns);
	if (type.name)
		add(norms, type, duration_ns);
}

bool span_is_request(const struct trace *trace, const struct span *span)
{
	return span == trace->spans || span->kind == SPAN_KIND_SERVER ||
	       span->kind == SPAN_KIND_CONSUMER;
}

void norms_note_trace(struct norms *norms, const struct trace *trace)
{
	for (const struct span *span = trace->spans; span < trace->spans + trace->span_count;
	     span++) {
		if (span_is_request(trace, span) && !(span->flags & SPAN_UNFINISHED))
			norms_note(norms, (struct frame){ span->resource->service, span->name },
			           span_duration_ns(span));
	}
}

uint64_t norms_count(const struct norms *norms, const struct symbol *service)
{
	return norm_of(norms, (struct frame){ .service = service }).count;
}

static bool is_known(const struct norms *norms, struct frame type)
{
	return type.name && norm_of(norms, type).count >= REQUESTS_TO_KNOW;
}

int64_t norms_slowest_ns(const struct norms *norms, struct frame type)
{
	type.name = is_known(norms, type) ? type.name : NULL;
	return norm_of(norms, type).slowest_ns;
}

int64_t norms_patience_ns(const struct norms *norms, struct frame type)
{
	int64_t least_ns = is_known(norms, type) ? PATIENCE_NS : PATIENCE_WITH_UNKNOWN_NS;
	return MAX(least_ns, PATIENCE_IN_SLOWEST * norms_slowest_ns(norms, type));
}
