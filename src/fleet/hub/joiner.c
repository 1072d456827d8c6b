#include "fleet/hub/joiner.h"

#include "assemble/entries.h"
#include "fleet/hub/links.h"
#include "trace/privacy.h"
#include "wire/flows.h"

#define FLAGS_OF_ASSEMBLY (SPAN_REMOTE | SPAN_ORPHAN)

/* What is known of a request that is being released, beside its spans. */
struct release {
	struct span_batch batch;
	struct map callees;  /* from a call's id to the index of the part that answers it */
	struct map depths;   /* from a request to the least sample depth of its parts */
	struct map new_ids;  /* from a part's own trace to the index of its top part */
	struct map released; /* from a request to its place among the whole ones */
};

void delivery_free(struct delivery *delivery)
{
	trace_set_free(&delivery->parts);
	vec_for_each(sighting, &delivery->sightings)
		vec_free(&sighting->points);
	vec_free(&delivery->sightings);
	free(delivery);
}

void joiner_add(struct joiner *joiner, struct delivery *delivery)
{
	vec_push(&joiner->deliveries, delivery);
	delivery->is_needed = true;
	vec_for_each(trace, &delivery->parts.traces)
		vec_push(&joiner->parts, (struct part){ trace, .delivery = delivery });
	vec_for_each(sighting, &delivery->sightings) {
		if (trace_id_is_zero(sighting->trace))
			vec_push(&joiner->new_callees, sighting);
	}
}

static void forget_released(struct joiner *joiner)
{
	trace_set_free(&joiner->whole);
	joiner->sightings.count = joiner->unanswered.count = 0;
	size_t kept = 0;
	vec_for_each(delivery, &joiner->deliveries) {
		if ((*delivery)->is_needed)
			joiner->deliveries.items[kept++] = *delivery;
		else
			delivery_free(*delivery);
	}
	joiner->deliveries.count = kept;
}

/* As on one host, calls to the replicas of a service are then alike. */
static void name_after_callee(struct joiner *joiner, struct span *call, const struct span *callee,
                              struct arena *arena)
{
	struct slice name = symbol_slice(call->name);
	map_set(&joiner->followed, call->resource->service->hash, call->name->hash, 0);
	struct attribute *address = ARENA_NEW(arena, struct attribute, 1);
	*address = attribute_string(arena, SYMBOL("server.address"),
	                            slice_range(name, strlen(WIRE_CALL_PREFIX), name.length));
	call->attributes = (struct attributes){ address, !privacy_hides(address->key->text) };
	call->name = symbol_of(
		arena_printf(arena, WIRE_CALL_PREFIX "%s", callee->resource->service->text));
}

static struct attributes without_exchange(struct attributes attributes, struct arena *arena)
{
	struct attribute *kept = ARENA_NEW(arena, struct attribute, attributes.count);
	uint32_t count = 0;
	for (uint32_t i = 0; i < attributes.count; i++) {
		if (attributes.items[i].key != EXCHANGE_KEY)
			kept[count++] = attributes.items[i];
	}
	return (struct attributes){ kept, count };
}

static void settle_exchange(struct joiner *joiner, struct release *release, struct span *span)
{
	span->attributes = without_exchange(span->attributes, &release->batch.arena);
	if (span->kind == SPAN_KIND_SERVER ||
	    !slice_starts_with(symbol_slice(span->name), WIRE_CALL_PREFIX))
		return;
	uint32_t callee = map_get(&release->callees, span->id, 0);
	if (callee == MAP_MISSING)
		vec_push(&joiner->unanswered, span->name);
	else
		name_after_callee(joiner, span, joiner->parts.items[callee].trace->spans,
		                  &release->batch.arena);
}

static void release_part(struct joiner *joiner, struct release *release, uint32_t index,
                         uint32_t top)
{
	const struct part *part = &joiner->parts.items[index];
	struct trace_id own_id = part->trace->spans[0].trace;
	struct trace_id id = joiner->parts.items[top].trace->spans[0].trace;
	for (uint32_t i = 0; i < part->trace->span_count; i++) {
		struct span span = part->trace->spans[i];
		span.trace = id;
		span.flags &= ~FLAGS_OF_ASSEMBLY;
		span.parent_id = !i && part->call ? part->call->id : span.parent_id;
		if (attributes_find(span.attributes, EXCHANGE_KEY))
			settle_exchange(joiner, release, &span);
		vec_push(&release->batch.spans, span);
	}
	/* Each host has sampled its points by the id that it knew. */
	uint32_t depth = wire_sample_depth((struct wire_trace){ own_id.high, own_id.low });
	map_set(&release->depths, id.high, id.low,
	        MIN(depth, map_get(&release->depths, id.high, id.low)));
	map_set(&release->new_ids, own_id.high, own_id.low, top);
}

static void assemble(struct joiner *joiner, struct release *release)
{
	trace_set_add(&joiner->whole, &release->batch);
	entries_assemble(&joiner->whole);
	for (uint32_t i = 0; i < joiner->whole.traces.count; i++) {
		struct trace *trace = &joiner->whole.traces.items[i];
		struct trace_id id = trace->spans[0].trace;
		trace->sample_depth = map_get(&release->depths, id.high, id.low);
		map_get_or_add(&release->released, id.high, id.low, i);
	}
}

static void add_sighting(struct joiner *joiner, const struct held_sighting *held,
                         const struct trace *trace)
{
	vec_push(&joiner->sightings,
	         (struct sighting){ trace, held->caller, .points = held->points.items,
	                            .point_count = held->points.count });
}

static void release_sightings(struct joiner *joiner, const struct release *release,
                              const struct delivery *delivery)
{
	vec_for_each(held, &delivery->sightings) {
		uint32_t top = map_get(&release->new_ids, held->trace.high, held->trace.low);
		if (top == MAP_MISSING)
			continue;
		struct trace_id id = joiner->parts.items[top].trace->spans[0].trace;
		uint32_t place = map_get(&release->released, id.high, id.low);
		if (place != MAP_MISSING)
			add_sighting(joiner, held, &joiner->whole.traces.items[place]);
	}
}

/* Leaves `trace` NULL in those that it has released. */
static void release_ripe(struct joiner *joiner, int64_t settled_ns)
{
	struct part *parts = joiner->parts.items;
	struct release release = { 0 };
	links_find(parts, joiner->parts.count);
	for (uint32_t i = 0; i < joiner->parts.count; i++) {
		if (parts[i].call)
			map_set(&release.callees, parts[i].call->id, 0, i);
	}
	VEC(uint32_t) ripe = { 0 };
	for (uint32_t i = 0; i < joiner->parts.count; i++) {
		uint32_t top = links_top(parts, i);
		if (parts[top].trace->spans[0].end_ns >= settled_ns)
			continue;
		release_part(joiner, &release, i, top);
		vec_push(&ripe, i);
	}
	assemble(joiner, &release);
	vec_for_each(delivery, &joiner->deliveries)
		release_sightings(joiner, &release, *delivery);
	vec_for_each(index, &ripe)
		parts[*index].trace = NULL;

	vec_free(&ripe);
	struct map *maps[] = { &release.callees, &release.depths, &release.new_ids,
		               &release.released };
	for (size_t i = 0; i < ARRAY_LEN(maps); i++)
		map_free(maps[i]);
}

int64_t joiner_release(struct joiner *joiner, int64_t settled_ns)
{
	forget_released(joiner);
	vec_for_each(held, &joiner->new_callees)
		add_sighting(joiner, *held, NULL);
	joiner->new_callees.count = 0;
	release_ripe(joiner, settled_ns);

	vec_for_each(delivery, &joiner->deliveries)
		(*delivery)->is_needed = false;
	size_t kept = 0;
	vec_for_each(part, &joiner->parts) {
		if (!part->trace)
			continue;
		part->delivery->is_needed = true;
		settled_ns = MIN(settled_ns, part->trace->spans[0].start_ns);
		joiner->parts.items[kept++] = *part;
	}
	joiner->parts.count = kept;
	return settled_ns;
}

size_t joiner_count_spans(const struct joiner *joiner)
{
	size_t count = 0;
	vec_for_each(delivery, &joiner->deliveries)
		count += (*delivery)->parts.record_count;
	return count;
}

void joiner_free(struct joiner *joiner)
{
	trace_set_free(&joiner->whole);
	vec_for_each(delivery, &joiner->deliveries)
		delivery_free(*delivery);
	vec_free(&joiner->deliveries);
	vec_free(&joiner->parts);
	vec_free(&joiner->new_callees);
	vec_free(&joiner->sightings);
	vec_free(&joiner->unanswered);
	map_free(&joiner->followed);
}
