#include "analysis/variables/candidates.h"

#include "analysis/variables/concurrency.h"

#define CANDIDATES_MAX 1024
#define ANCESTORS_MAX 24

/* Something that has attributes: an operation, or the processes of a service. */
struct owner {
	struct frame frame;
	enum variable_source source;
	VEC(struct sighting) sightings;
	VEC(const struct symbol *) keys;
};

struct sighting {
	const struct span *span;
	uint32_t member;
};

struct collector {
	const struct cohort *cohort;
	struct edge edge;
	uint32_t chain[ANCESTORS_MAX]; /* the edge's context, then its nearest callers */
	size_t chain_length;
	VEC(struct owner) owners;
	struct map owner_index, known_keys;
	struct candidates *out;
};

static struct attributes attributes_of(const struct owner *owner, const struct span *span)
{
	return owner->source == VARIABLE_PROCESS ? span->resource->attributes : span->attributes;
}

/* The first sighting in a request counts, which is the one nearest to the edge. */
static void sight(struct collector *collector, enum variable_source source, struct frame frame,
                  struct sighting sighting)
{
	uint64_t key = source == VARIABLE_PROCESS ? 0 : frame.name->hash;
	uint32_t index = map_get_or_add(&collector->owner_index, frame.service->hash, key,
	                                collector->owners.count);
	if (index >= collector->owners.count)
		vec_push(&collector->owners, (struct owner){ .frame = frame, .source = source });
	struct owner *owner = &collector->owners.items[index];
	if (owner->sightings.count && vec_last(&owner->sightings)->member == sighting.member)
		return;
	vec_push(&owner->sightings, sighting);

	struct attributes attributes = attributes_of(owner, sighting.span);
	for (uint32_t i = 0; i < attributes.count && collector->known_keys.count < CANDIDATES_MAX;
	     i++) {
		const struct symbol *name = attributes.items[i].key;
		uint32_t fresh = collector->known_keys.count;
		if (map_get_or_add(&collector->known_keys, index, name->hash, fresh) == fresh)
			vec_push(&owner->keys, name);
	}
}

static void sight_span(struct collector *collector, uint32_t member, uint32_t span)
{
	if (span == SPAN_NONE)
		return;
	const struct edge_table *table = collector->cohort->table;
	const struct request *request = collector->cohort->members[member];
	struct frame frame = edge_table_frame(table, request_operation(table, request, span));
	struct sighting sighting = { &request->trace->spans[span], member };
	sight(collector, VARIABLE_ATTRIBUTE, frame, sighting);
	sight(collector, VARIABLE_PROCESS, frame, sighting);
}

static void sight_with_ancestors(struct collector *collector, uint32_t member, uint32_t span)
{
	const struct trace *trace = collector->cohort->members[member]->trace;
	for (size_t level = 0; span != SPAN_NONE && level < ANCESTORS_MAX; level++) {
		sight_span(collector, member, span);
		span = trace->spans[span].parent;
	}
	sight_span(collector, member, 0);
}

/* The request's longest passage through the edge, else through its site; NULL if it has none. */
static const struct piece *find_passage(const struct collector *collector,
                                        const struct request *request)
{
	const struct piece *best = NULL;
	bool best_is_edge = false;
	request_for_each_piece(piece, request) {
		const struct edge *edge = &collector->cohort->table->edges.items[piece->edge];
		if (edge->site != collector->edge.site)
			continue;
		bool is_edge = edge->after == collector->edge.after &&
		               edge->before == collector->edge.before;
		if (!best || is_edge > best_is_edge ||
		    (is_edge == best_is_edge && piece->time_ns > best->time_ns)) {
			best = piece;
			best_is_edge = is_edge;
		}
	}
	return best;
}

/* For a request that never reaches the edge: the span that comes nearest to it. */
static uint32_t find_nearest_caller(const struct collector *collector,
                                    const struct request *request)
{
	for (size_t level = 0; level < collector->chain_length; level++) {
		for (uint32_t span = 0; span <= request->trace->spans[0].descendants; span++) {
			if (request->contexts[span] == collector->chain[level])
				return span;
		}
	}
	return 0;
}

static void sight_member(struct collector *collector, uint32_t member, const struct piece *passage)
{
	const struct request *request = collector->cohort->members[member];
	if (!passage) {
		sight_with_ancestors(collector, member, find_nearest_caller(collector, request));
		return;
	}
	struct segment segment = passage->segment;
	sight_span(collector, member, trace_callee(request->trace, segment.span));
	sight_with_ancestors(collector, member, segment.span);
	sight_span(collector, member, segment.after);
	if (segment.before != SPAN_NONE &&
	    (request->trace->spans[segment.before].flags & SPAN_INSTANT))
		sight_span(collector, member, segment.before);
}

static const struct attribute *keep(struct collector *collector, struct attribute value)
{
	return arena_duplicate(&collector->out->arena, &value, 1, sizeof(value));
}

static const struct attribute *value_of(struct collector *collector, const struct owner *owner,
                                        const struct symbol *key, const struct span *span)
{
	const struct symbol *host = span->resource->host;
	if (owner->source != VARIABLE_PROCESS || key != SYMBOL("host.name") || !host)
		return attributes_find(attributes_of(owner, span), key);
	struct attribute name = { .type = VALUE_STRING,
		                  .length = host->length,
		                  .text = host->text };
	return keep(collector, name);
}

static void add_recorded(struct collector *collector, const struct owner *owner,
                         const struct symbol *key)
{
	struct candidate candidate = { .name = key,
		                       .source = metric_of(key) == METRIC_COUNT ? owner->source
		                                                                : VARIABLE_METRIC,
		                       .owner = owner->frame };
	vec_for_each(sighting, &owner->sightings) {
		struct reading reading = {
			.value = value_of(collector, owner, key, sighting->span),
			.owner_ns = span_duration_ns(sighting->span),
			.member = sighting->member,
		};
		/* A metric that is missing was not being measured. */
		if (reading.value || candidate.source != VARIABLE_METRIC)
			vec_push(&candidate.readings, reading);
	}
	vec_push(&collector->out->all, candidate);
}

/* The host comes first, under its standard name, whatever attribute the source had it in. */
static void add_owner(struct collector *collector, const struct owner *owner)
{
	if (owner->source == VARIABLE_PROCESS)
		add_recorded(collector, owner, SYMBOL("host.name"));
	vec_for_each(key, &owner->keys) {
		if (owner->source != VARIABLE_PROCESS || *key != SYMBOL("host.name"))
			add_recorded(collector, owner, *key);
	}
}

static void add_count(struct collector *collector, struct candidate *candidate, uint32_t member,
                      int64_t count)
{
	struct reading reading = { .value = keep(collector, attribute_int(NULL, count)),
		                   .member = member };
	vec_push(&candidate->readings, reading);
}

static void add_repeats(struct collector *collector, uint32_t context)
{
	const struct edge_table *table = collector->cohort->table;
	struct candidate candidate = {
		.name = SYMBOL("repeat_count"),
		.source = VARIABLE_REPEATS,
		.owner = edge_table_frame(table, table->contexts.items[context].operation),
	};
	bool is_sampled = false;
	for (uint32_t member = 0; member < collector->cohort->count; member++) {
		const struct request *request = collector->cohort->members[member];
		int64_t count = 0;
		for (uint32_t span = 0; span <= request->trace->spans[0].descendants; span++) {
			bool is_call = request->contexts[span] == context;
			count += is_call;
			is_sampled |= is_call && (request->trace->spans[span].flags & SPAN_SAMPLED);
		}
		add_count(collector, &candidate, member, count);
	}
	if (is_sampled) /* a call then shows only because it was slow */
		vec_free(&candidate.readings);
	else
		vec_push(&collector->out->all, candidate);
}

static void add_concurrency(struct collector *collector, const struct piece **passages)
{
	const struct edge_table *table = collector->cohort->table;
	struct map others = { 0 };
	if (!concurrency_in_queue(table, collector->edge, &others))
		return;

	struct candidate candidate = {
		.name = SYMBOL("concurrency"),
		.source = VARIABLE_CONCURRENCY,
		.owner = edge_table_place(table, collector->edge.site).operation,
	};
	for (uint32_t member = 0; member < collector->cohort->count; member++) {
		uint32_t count = map_get(&others, (uintptr_t)passages[member], 0);
		if (count != MAP_MISSING)
			add_count(collector, &candidate, member, count);
	}
	vec_push(&collector->out->all, candidate);
	map_free(&others);
}

struct candidates candidates_collect(const struct cohort *cohort, uint32_t edge)
{
	const struct edge_table *table = cohort->table;
	struct candidates candidates = { 0 };
	struct collector collector = { .cohort = cohort,
		                       .edge = table->edges.items[edge],
		                       .out = &candidates };
	for (uint32_t context = collector.edge.context;
	     context != INDEX_NONE && collector.chain_length < ANCESTORS_MAX;
	     context = table->contexts.items[context].parent)
		collector.chain[collector.chain_length++] = context;

	const struct piece **passages = NEW(const struct piece *, cohort->count);
	for (uint32_t member = 0; member < cohort->count; member++) {
		passages[member] = find_passage(&collector, cohort->members[member]);
		sight_member(&collector, member, passages[member]);
	}
	vec_for_each(owner, &collector.owners) {
		add_owner(&collector, owner);
		vec_free(&owner->sightings);
		vec_free(&owner->keys);
	}
	/* Outermost first: where counts are equal, that is where the repetition starts. */
	for (size_t level = collector.chain_length; level-- > 0;)
		add_repeats(&collector, collector.chain[level]);
	add_concurrency(&collector, passages);

	free(passages);
	vec_free(&collector.owners);
	map_free(&collector.owner_index);
	map_free(&collector.known_keys);
	return candidates;
}

void candidates_free(struct candidates *candidates)
{
	vec_for_each(candidate, &candidates->all)
		vec_free(&candidate->readings);
	vec_free(&candidates->all);
	arena_free(&candidates->arena);
}
