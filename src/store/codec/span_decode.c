#include "store/codec/span_block.h"

#include "store/codec/span_layout.h"
#include "store/codec/symbols.h"
#include "trace/screen.h"

#define VALUE_TYPE_COUNT (VALUE_MAP + 1)

struct key {
	const struct symbol *symbol;
	enum value_type type;
	unsigned int lane;
};

struct shape {
	struct span common; /* its attributes have a count, but no items */
	unsigned int parts;
	const struct key *keys;
};

struct known_trace {
	struct trace_id id;
	uint64_t last_start;
};

struct decoder {
	struct column columns[SPAN_COLUMN_COUNT];
	struct column *structure;
	struct slice ids;
	uint64_t unit_ns, last_start;
	struct arena kept, scratch;
	struct known_symbols symbols;
	VEC(const struct resource *) resources;
	VEC(struct shape) shapes;
	VEC(struct known_trace) traces;
	VEC(struct slice) texts[LANE_COUNT];
};

static struct attributes take_attributes(struct decoder *decoder, unsigned int depth);

static struct slice take_text(struct decoder *decoder, unsigned int lane)
{
	uint64_t code = column_take_up_to(&decoder->columns[COLUMN_VALUES + lane],
	                                  decoder->texts[lane].count);
	if (code != TEXT_NEW)
		return decoder->texts[lane].items[code - TEXT_KNOWN];
	struct slice text = column_take_text(&decoder->columns[COLUMN_TEXTS + lane]);
	text.data = arena_string(&decoder->kept, text);
	vec_push(&decoder->texts[lane], text);
	return text;
}

static void take_value(struct decoder *decoder, const struct key *key, unsigned int depth,
                       struct attribute *out)
{
	struct column *values = &decoder->columns[COLUMN_VALUES + key->lane];
	out->key = key->symbol;
	out->type = key->type;
	if (key->type == VALUE_STRING || key->type == VALUE_BYTES) {
		struct slice text = take_text(decoder, key->lane);
		out->text = text.data;
		out->length = text.length;
	} else if (key->type == VALUE_INT) {
		out->integer = (int64_t)unzigzag(column_take(values));
	} else if (key->type == VALUE_BOOL) {
		out->boolean = column_take(values);
	} else if (key->type == VALUE_DOUBLE) {
		out->real = column_take_real(values);
	} else if (key->type != VALUE_EMPTY) {
		struct attributes members = take_attributes(decoder, depth + 1);
		out->members = members.items;
		out->length = members.count;
	}
}

static struct key take_key(struct decoder *decoder, unsigned int depth)
{
	struct column *structure = decoder->structure;
	const struct symbol *symbol = depth ? symbol_take_optional(structure, &decoder->symbols)
	                                    : symbol_take(structure, &decoder->symbols);
	uint64_t code = column_take_up_to(structure, VALUE_TYPE_COUNT * LANE_COUNT - 1);
	return (struct key){ symbol, code / LANE_COUNT, code % LANE_COUNT };
}

static struct attributes take_attributes(struct decoder *decoder, unsigned int depth)
{
	uint32_t count = column_take_count(decoder->structure);
	/* Well beyond what readers let in, however they count. */
	decoder->structure->is_overrun |= depth > 2 * VALUE_MAX_DEPTH;
	if (!count || decoder->structure->is_overrun)
		return (struct attributes){ 0 };
	struct attribute *items = ARENA_NEW(&decoder->kept, struct attribute, count);
	for (uint32_t i = 0; i < count; i++) {
		struct key key = take_key(decoder, depth);
		take_value(decoder, &key, depth, &items[i]);
	}
	return (struct attributes){ items, count };
}

static const struct resource *take_resource(struct decoder *decoder)
{
	uint64_t number = column_take_up_to(decoder->structure, decoder->resources.count);
	if (number < decoder->resources.count)
		return decoder->resources.items[number];
	const struct symbol *service = symbol_take(decoder->structure, &decoder->symbols);
	vec_push(&decoder->resources, resource_intern(service, take_attributes(decoder, 0)));
	return *vec_last(&decoder->resources);
}

static void define_shape(struct decoder *decoder)
{
	struct column *structure = decoder->structure;
	struct shape shape = { 0 };
	shape.common.name = symbol_take(structure, &decoder->symbols);
	shape.common.resource = take_resource(decoder);
	shape.common.flags = column_take(structure);
	shape.common.kind = column_take(structure);
	shape.common.status = column_take(structure);
	shape.parts = column_take(structure);
	if (shape.parts & (PART_EXTRAS | PART_DETAILS)) {
		struct span_extras *extras = ARENA_NEW(&decoder->kept, struct span_extras, 1);
		extras->scope_name = symbol_take_optional(structure, &decoder->symbols);
		extras->scope_version = symbol_take_optional(structure, &decoder->symbols);
		shape.common.extras = extras;
	}
	shape.common.attributes.count = column_take_count(structure);
	struct key *keys = ARENA_NEW(&decoder->scratch, struct key, shape.common.attributes.count);
	for (uint32_t i = 0; i < shape.common.attributes.count; i++)
		keys[i] = take_key(decoder, 0);
	shape.keys = keys;
	vec_push(&decoder->shapes, shape);
}

/* Returns the span's parts. */
static unsigned int take_shape_and_values(struct decoder *decoder, struct span *span)
{
	uint64_t number =
		column_take_up_to(&decoder->columns[COLUMN_SHAPES], decoder->shapes.count);
	if (number == decoder->shapes.count)
		define_shape(decoder);
	const struct shape *shape = &decoder->shapes.items[number];
	*span = shape->common;
	uint32_t count = span->attributes.count;
	struct attribute *items = count ? ARENA_NEW(&decoder->kept, struct attribute, count) : NULL;
	for (uint32_t i = 0; i < count; i++)
		take_value(decoder, &shape->keys[i], 0, &items[i]);
	span->attributes.items = items;
	return shape->parts;
}

static const char *take_optional_text(struct decoder *decoder)
{
	return column_take(decoder->structure) ? take_text(decoder, LANE_COUNT - 1).data : NULL;
}

static void take_details(struct decoder *decoder, struct span *span)
{
	struct column *structure = decoder->structure;
	struct span_extras *extras =
		arena_duplicate(&decoder->kept, span->extras, 1, sizeof(*extras));
	extras->trace_state = take_optional_text(decoder);
	extras->status_message = take_optional_text(decoder);

	extras->event_count = column_take_count(structure);
	struct span_event *events =
		ARENA_NEW(&decoder->kept, struct span_event, extras->event_count);
	for (uint32_t i = 0; i < extras->event_count; i++) {
		uint64_t after_ns = unzigzag(column_take(&decoder->columns[COLUMN_EVENT_TIMES]));
		events[i].time_ns = (int64_t)(span->start_ns + after_ns);
		events[i].name = take_optional_text(decoder);
		events[i].attributes = take_attributes(decoder, 0);
	}

	extras->link_count = column_take_count(structure);
	struct span_link *links = ARENA_NEW(&decoder->kept, struct span_link, extras->link_count);
	for (uint32_t i = 0; i < extras->link_count; i++) {
		links[i].trace.high = column_take_word(structure);
		links[i].trace.low = column_take_word(structure);
		links[i].span = column_take_word(structure);
		links[i].attributes = take_attributes(decoder, 0);
	}
	extras->events = events;
	extras->links = links;
	span->extras = extras;
}

static void take_trace_and_times(struct decoder *decoder, struct span *span)
{
	struct column *columns = decoder->columns;
	uint64_t ago = column_take_up_to(&columns[COLUMN_TRACES], decoder->traces.count);
	if (!ago) {
		struct known_trace fresh = { .last_start = decoder->last_start };
		fresh.id.high = column_take_word(&columns[COLUMN_TRACE_IDS]);
		fresh.id.low = column_take_word(&columns[COLUMN_TRACE_IDS]);
		vec_push(&decoder->traces, fresh);
	}
	struct known_trace *trace = &decoder->traces.items[decoder->traces.count - MAX(ago, 1)];
	trace->last_start += unzigzag(column_take(&columns[COLUMN_STARTS]));
	decoder->last_start = trace->last_start;
	uint64_t end = trace->last_start + column_take(&columns[COLUMN_DURATIONS]);
	span->trace = trace->id;
	span->start_ns = (int64_t)(trace->last_start * decoder->unit_ns);
	span->end_ns = (int64_t)(end * decoder->unit_ns);
}

static uint64_t take_parent(struct decoder *decoder, size_t index)
{
	struct column *parents = &decoder->columns[COLUMN_PARENTS];
	uint64_t code = column_take(parents);
	if (code == PARENT_NONE)
		return 0;
	if (code == PARENT_ELSEWHERE)
		return column_take_word(&decoder->columns[COLUMN_PARENT_IDS]);
	struct column ids = { .rest = decoder->ids };
	column_take_bytes(&ids, (index + unzigzag(code - PARENT_NEARBY)) * sizeof(uint64_t));
	uint64_t id = column_take_word(&ids);
	parents->is_overrun |= ids.is_overrun;
	return id;
}

static void take_span(struct decoder *decoder, size_t index, struct span *span)
{
	unsigned int parts = take_shape_and_values(decoder, span);
	take_trace_and_times(decoder, span);
	span->id = column_take_word(&decoder->columns[COLUMN_IDS]);
	span->parent_id = take_parent(decoder, index);
	if (parts & PART_THREAD)
		span->thread = column_take(&decoder->columns[COLUMN_THREADS]);
	if (parts & PART_PROBE_COST)
		span->probe_cost_ns = column_take(&decoder->columns[COLUMN_PROBE_COSTS]);
	if (parts & PART_SHIFT)
		span->shift_ns = (int64_t)unzigzag(column_take(decoder->structure));
	if (parts & PART_DETAILS)
		take_details(decoder, span);
}

static int take_spans(struct decoder *decoder, struct span_batch *out, struct error *err)
{
	decoder->structure = &decoder->columns[COLUMN_STRUCTURE];
	decoder->ids = decoder->columns[COLUMN_IDS].rest;
	decoder->unit_ns = column_take(decoder->structure);
	size_t count = decoder->ids.length / sizeof(uint64_t);
	vec_reserve(&out->spans, out->spans.count + count);
	for (size_t i = 0; i < count && !decoder->structure->is_overrun; i++)
		take_span(decoder, i, &out->spans.items[out->spans.count + i]);
	int rc = columns_check_ends(decoder->columns, SPAN_COLUMN_COUNT, err);
	if (rc)
		return rc;
	out->spans.count += count;
	arena_adopt(&out->arena, &decoder->kept);
	screen_batch(out, out->spans.count - count); /* they may be older than the policy */
	return 0;
}

int span_block_decode(struct slice block, struct span_batch *out, struct error *err)
{
	struct decoder decoder = { 0 };
	int rc = columns_unpack(block, decoder.columns, SPAN_COLUMN_COUNT, &decoder.scratch, err);
	if (!rc)
		rc = take_spans(&decoder, out, err);
	arena_free(&decoder.kept);
	arena_free(&decoder.scratch);
	vec_free(&decoder.symbols.symbols);
	vec_free(&decoder.resources);
	vec_free(&decoder.shapes);
	vec_free(&decoder.traces);
	for (size_t lane = 0; lane < LANE_COUNT; lane++)
		vec_free(&decoder.texts[lane]);
	return rc;
}
