#include "trace/records.h"

/* Never 0. Zipkin tells the halves of a shared id apart by their endpoints. */
static uint64_t endpoint_of(const struct span *span)
{
	return span->resource->hash | 1;
}

static bool is_partial(const struct span *span)
{
	return span->flags & (SPAN_UNTIMED | SPAN_UNFINISHED);
}

/* A client and a server with one id are the two ends of a call, whether or not they say so. */
static void mark_shared_ids(struct records *records)
{
	map_clear(&records->by_id);
	vec_for_each(span, &records->spans) {
		if ((*span)->kind == SPAN_KIND_CLIENT)
			map_set(&records->by_id, (*span)->id, 0, 0);
	}
	vec_for_each(span, &records->spans) {
		if ((*span)->kind == SPAN_KIND_SERVER &&
		    map_get(&records->by_id, (*span)->id, 0) != MAP_MISSING)
			(*span)->flags |= SPAN_SHARED_ID;
	}
}

static bool is_same_span(const struct span *a, const struct span *b)
{
	if (is_partial(a) || is_partial(b))
		return true;
	return a->name == b->name && a->start_ns == b->start_ns &&
	       a->resource->service == b->resource->service;
}

static struct attributes unite(struct attributes kept, struct attributes other, struct arena *arena)
{
	if (!other.count || attributes_hash(kept) == attributes_hash(other))
		return kept;

	struct attribute *items = ARENA_NEW(arena, struct attribute, kept.count + other.count);
	struct map keys = { 0 };
	uint32_t count = 0;
	for (uint32_t i = 0; i < kept.count; i++) {
		items[count++] = kept.items[i];
		map_set(&keys, (uintptr_t)kept.items[i].key, 0, i);
	}
	for (uint32_t i = 0; i < other.count; i++) {
		if (map_get(&keys, (uintptr_t)other.items[i].key, 0) == MAP_MISSING)
			items[count++] = other.items[i];
	}
	map_free(&keys);
	return (struct attributes){ items, count };
}

static int compare_completeness(const struct span *a, const struct span *b)
{
	if ((a->flags ^ b->flags) & SPAN_UNTIMED)
		return a->flags & SPAN_UNTIMED ? -1 : 1;
	if ((a->flags ^ b->flags) & SPAN_UNFINISHED)
		return a->flags & SPAN_UNFINISHED ? -1 : 1;
	return COMPARE(a->end_ns, b->end_ns);
}

/* The more complete record wins, and the other fills its gaps. */
static void merge(struct span *span, const struct span *repeat, struct arena *arena)
{
	struct span other = *repeat;
	if (compare_completeness(repeat, span) > 0) {
		other = *span;
		*span = *repeat;
	}
	span->attributes = unite(span->attributes, other.attributes, arena);
	span->status = MAX(span->status, other.status);
	if (!span->parent_id)
		span->parent_id = other.parent_id;
	if (!span->name->length)
		span->name = other.name;
	if (span->resource->service == SYMBOL("unknown"))
		span->resource = other.resource;
	if (!span->kind)
		span->kind = other.kind;
	if (!span->extras)
		span->extras = other.extras;
}

/* Derived from the span, so that a repeat of it is led to the same id. */
static uint64_t derived_id(const struct span *span)
{
	uint64_t identity = hash_pair(span->name->hash, span->start_ns) ^ endpoint_of(span);
	return hash_pair(span->id, identity) | 1;
}

/* Returns the span that holds `record`'s place, or NULL once the record has taken a free one. */
static struct span *claim(struct records *records, const struct span *record, uint32_t index)
{
	uint32_t holder = record->flags & SPAN_SHARED_ID
	                          ? map_get_or_add(&records->server_halves, record->id,
	                                           endpoint_of(record), index)
	                          : map_get_or_add(&records->by_id, record->id, 0, index);
	return holder == index ? NULL : records->spans.items[holder];
}

static void merge_repeats(struct records *records, struct arena *arena, struct repairs *repairs)
{
	map_clear(&records->by_id);
	map_clear(&records->server_halves);
	uint32_t count = 0;
	vec_for_each(item, &records->spans) {
		struct span *record = *item;
		if (!record->id)
			record->id = derived_id(record);

		struct span *holder = claim(records, record, count);
		while (holder && !is_same_span(holder, record)) {
			repairs_note(repairs, REPAIR_ID_COLLISION, record);
			if (record->flags & SPAN_SHARED_ID)
				record->parent_id = record->id;
			record->flags &= ~SPAN_SHARED_ID;
			record->id = derived_id(record);
			holder = claim(records, record, count);
		}
		if (holder) {
			repairs_note(repairs, REPAIR_REPEAT, record);
			merge(holder, record, arena);
		} else {
			records->spans.items[count++] = record;
		}
	}
	records->spans.count = count;
}

/* Each server half moves under its client, and takes the children on its own endpoint along. */
static void separate_server_halves(struct records *records)
{
	for (uint32_t i = 0; i < records->spans.count; i++) {
		struct span *span = records->spans.items[i];
		if (!(span->flags & SPAN_SHARED_ID))
			continue;
		/* Where the client's record is lost, the first server simply keeps the id. */
		if (map_get_or_add(&records->by_id, span->id, 0, i) == i) {
			span->flags &= ~SPAN_SHARED_ID;
			continue;
		}
		struct span *client = records->spans.items[map_get(&records->by_id, span->id, 0)];
		if (!client->parent_id && span->parent_id != span->id)
			client->parent_id = span->parent_id;
		span->parent_id = span->id;
		span->id = derived_id(span);
		map_set(&records->by_id, span->id, 0, i);
	}
	vec_for_each(item, &records->spans) {
		struct span *span = *item;
		uint32_t server =
			map_get(&records->server_halves, span->parent_id, endpoint_of(span));
		if (server != MAP_MISSING && !(span->flags & SPAN_SHARED_ID))
			span->parent_id = records->spans.items[server]->id;
	}
}

/* The common case: no id comes twice, and there is nothing to do but index them. */
static bool index_if_unique(struct records *records)
{
	map_clear(&records->by_id);
	for (uint32_t i = 0; i < records->spans.count; i++) {
		uint64_t id = records->spans.items[i]->id;
		if (!id || map_get_or_add(&records->by_id, id, 0, i) != i)
			return false;
	}
	return true;
}

void records_merge(struct records *records, struct arena *arena, struct repairs *repairs)
{
	if (index_if_unique(records))
		return;
	mark_shared_ids(records);
	merge_repeats(records, arena, repairs);
	if (records->server_halves.count)
		separate_server_halves(records);
}

void records_free(struct records *records)
{
	vec_free(&records->spans);
	map_free(&records->by_id);
	map_free(&records->server_halves);
}
