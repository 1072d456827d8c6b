#include "server/analyst/worker/lobby.h"

#include "base/units.h"
#include "trace/naming.h"
#include "trace/sampling.h"

#define QUIET_NS (NS_PER_S / 2)
#define PATIENCE_NS (10 * NS_PER_S) /* OpenTelemetry's SDKs send every five */
#define BYTES_AFTER_CROWDING (LOBBY_MAX_BYTES / 8 * 7)
#define BYTES_PER_TRACE 256     /* for its place in the list and the map */
#define SPANS_PER_ASSEMBLY 2048 /* few enough to stay in the cache, and on one thread */

/* Spans of one trace that arrived side by side, in one block with all that they point to. */
struct span_run {
	struct span_run *next;
	size_t count, bytes;
	struct span spans[];
};

struct departure {
	struct span_batch batch; /* borrows from the runs */
	VEC(struct span_run *) runs;
	lobby_receiver *receive;
	void *context;
};

/* Remembers a key's answer, as nearly every span has the same few. */
static bool is_needed(const struct symbol *key)
{
	static _Thread_local struct {
		const struct symbol *key;
		bool is_needed;
	} answers[256];
	size_t slot = key->hash % ARRAY_LEN(answers);
	if (answers[slot].key != key) {
		answers[slot].key = key;
		answers[slot].is_needed = naming_reads_key(key) || sampling_reads_key(key);
	}
	return answers[slot].is_needed;
}

static bool is_kept(const struct attribute *attribute)
{
	return attribute->key && attribute->type <= VALUE_DOUBLE && is_needed(attribute->key);
}

static const char *trace_state_of(const struct span *span)
{
	return span->extras ? span->extras->trace_state : NULL;
}

static size_t kept_bytes(const struct span *span)
{
	size_t bytes = 0;
	for (uint32_t i = 0; i < span->attributes.count; i++) {
		const struct attribute *attribute = &span->attributes.items[i];
		if (is_kept(attribute))
			bytes += sizeof(*attribute) +
			         arena_footprint(attribute_slice(attribute).length + 1);
	}
	const char *state = trace_state_of(span);
	if (state)
		bytes += sizeof(struct span_extras) + arena_footprint(strlen(state) + 1);
	return bytes;
}

static struct attributes keep_attributes(struct attributes all, struct arena *block)
{
	uint32_t count = 0;
	for (uint32_t i = 0; i < all.count; i++)
		count += is_kept(&all.items[i]);
	if (!count)
		return (struct attributes){ 0 };

	struct attribute *kept = ARENA_NEW(block, struct attribute, count);
	for (uint32_t i = 0, next = 0; i < all.count; i++) {
		if (!is_kept(&all.items[i]))
			continue;
		kept[next] = all.items[i];
		if (kept[next].type == VALUE_STRING)
			kept[next].text = arena_string(block, attribute_slice(&all.items[i]));
		next++;
	}
	return (struct attributes){ kept, count };
}

static const struct span_extras *keep_trace_state(const char *state, struct arena *block)
{
	if (!state)
		return NULL;
	struct span_extras *extras = ARENA_NEW(block, struct span_extras, 1);
	extras->trace_state = arena_string(block, slice_of(state));
	return extras;
}

static struct span_run *run_new(const struct span *spans, size_t count)
{
	size_t values_bytes = 0;
	for (size_t i = 0; i < count; i++)
		values_bytes += kept_bytes(&spans[i]);
	size_t bytes = sizeof(struct span_run) + count * sizeof(*spans) + values_bytes;
	struct span_run *run = memory_resize(NULL, bytes, 1);
	*run = (struct span_run){ .count = count, .bytes = bytes };

	/* An arena over a block that is large enough never allocates. */
	struct arena block = { .next = (char *)(run->spans + count), .available = values_bytes };
	for (size_t i = 0; i < count; i++) {
		run->spans[i] = spans[i];
		run->spans[i].attributes = keep_attributes(spans[i].attributes, &block);
		run->spans[i].extras = keep_trace_state(trace_state_of(&spans[i]), &block);
	}
	return run;
}

static void add_run(struct lobby *lobby, struct span_run *run, uint64_t round, int64_t now_ns)
{
	struct trace_id id = run->spans[0].trace;
	uint32_t index = map_get_or_add(&lobby->by_id, id.high, id.low, lobby->traces.count);
	if (index >= lobby->traces.count) {
		vec_push(&lobby->traces, (struct waiting_trace){ .id = id,
		                                                 .first_round = round,
		                                                 .first_ns = now_ns });
		lobby->bytes += BYTES_PER_TRACE;
	}
	struct waiting_trace *trace = &lobby->traces.items[index];
	run->next = trace->runs;
	trace->runs = run;
	trace->last_ns = now_ns;
	for (size_t i = 0; i < run->count; i++)
		trace->has_root |= !run->spans[i].parent_id;
	lobby->bytes += run->bytes;
}

void lobby_add(struct lobby *lobby, const struct span_batch *batch, uint64_t round, int64_t now_ns)
{
	const struct span *spans = batch->spans.items;
	for (size_t first = 0, end = 0; first < batch->spans.count; first = end) {
		while (end < batch->spans.count &&
		       trace_id_equals(spans[end].trace, spans[first].trace))
			end++;
		add_run(lobby, run_new(spans + first, end - first), round, now_ns);
	}
}

static void depart(struct departure *departure)
{
	struct trace_set set = { 0 };
	struct warnings repairs = { 0 }; /* a row has no place for them */
	trace_set_add(&set, &departure->batch);
	trace_set_assemble(&set, &repairs);
	departure->receive(departure->context, set.traces.items, set.traces.count);
	trace_set_free(&set);
	warnings_free(&repairs);

	vec_for_each(run, &departure->runs)
		free(*run);
	departure->runs.count = 0;
}

static void see_off(struct lobby *lobby, const struct waiting_trace *trace,
                    struct departure *departure)
{
	lobby->bytes -= BYTES_PER_TRACE;
	vec_reserve(&departure->batch.spans, 2 * SPANS_PER_ASSEMBLY);
	for (struct span_run *run = trace->runs; run; run = run->next) {
		for (size_t i = 0; i < run->count; i++)
			vec_push(&departure->batch.spans, run->spans[i]);
		vec_push(&departure->runs, run);
		lobby->bytes -= run->bytes;
	}
	if (departure->batch.spans.count >= SPANS_PER_ASSEMBLY)
		depart(departure);
}

static bool is_due(const struct waiting_trace *trace, int64_t now_ns)
{
	return (trace->has_root && now_ns - trace->last_ns >= QUIET_NS) ||
	       now_ns - trace->first_ns >= PATIENCE_NS;
}

size_t lobby_release(struct lobby *lobby, int64_t now_ns, lobby_receiver *receive, void *context)
{
	struct departure departure = { .receive = receive, .context = context };
	bool is_crowded = lobby->bytes > LOBBY_MAX_BYTES;
	size_t early = 0;
	size_t kept = 0;
	map_clear(&lobby->by_id);
	vec_for_each(trace, &lobby->traces) {
		bool must_leave = is_crowded && lobby->bytes > BYTES_AFTER_CROWDING;
		if (must_leave || is_due(trace, now_ns)) {
			early += !is_due(trace, now_ns);
			see_off(lobby, trace, &departure);
			continue;
		}
		map_set(&lobby->by_id, trace->id.high, trace->id.low, kept);
		lobby->traces.items[kept++] = *trace;
	}
	lobby->traces.count = kept;
	depart(&departure);
	vec_free(&departure.runs);
	return early;
}

void lobby_free(struct lobby *lobby)
{
	vec_for_each(trace, &lobby->traces) {
		while (trace->runs) {
			struct span_run *next = trace->runs->next;
			free(trace->runs);
			trace->runs = next;
		}
	}
	vec_free(&lobby->traces);
	map_free(&lobby->by_id);
}
