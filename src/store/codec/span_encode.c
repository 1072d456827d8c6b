#include "store/codec/span_block.h"

#include "base/units.h"
#include "store/codec/span_layout.h"
#include "store/codec/symbols.h"

struct shape {
	const struct span *example;
	size_t first_lane; /* an index into the encoder's `lanes` */
};

struct encoder {
	struct buffer columns[SPAN_COLUMN_COUNT];
	struct buffer *structure;
	int64_t unit_ns, last_start;
	struct map symbols, resources, lane_by_key, shape_by_hash, trace_by_id, span_by_id;
	struct map text_by_hash;
	VEC(struct shape) shapes;
	VEC(uint8_t) lanes;
	VEC(int64_t) trace_starts; /* of each trace's latest span, in units */
	VEC(struct slice) texts[LANE_COUNT];
};

static void put_attributes(struct encoder *encoder, struct attributes attributes);

static void put_text(struct encoder *encoder, unsigned int lane, struct slice text)
{
	struct buffer *values = &encoder->columns[COLUMN_VALUES + lane];
	uint32_t fresh = encoder->texts[lane].count;
	uint32_t number = map_get_or_add(&encoder->text_by_hash, slice_hash(text), lane, fresh);
	if (number < fresh && slice_equals(encoder->texts[lane].items[number], text)) {
		column_put(values, TEXT_KNOWN + number);
		return;
	}
	column_put(values, TEXT_NEW);
	column_put_text(&encoder->columns[COLUMN_TEXTS + lane], text);
	vec_push(&encoder->texts[lane], text);
}

static void put_value(struct encoder *encoder, unsigned int lane, const struct attribute *value)
{
	struct buffer *values = &encoder->columns[COLUMN_VALUES + lane];
	switch (value->type) {
	case VALUE_EMPTY:
		break;
	case VALUE_STRING:
	case VALUE_BYTES:
		put_text(encoder, lane, (struct slice){ value->text, value->length });
		break;
	case VALUE_BOOL:
		column_put(values, value->boolean);
		break;
	case VALUE_INT:
		column_put(values, zigzag(value->integer));
		break;
	case VALUE_DOUBLE:
		column_put_real(values, value->real);
		break;
	case VALUE_ARRAY:
	case VALUE_MAP:
		put_attributes(encoder, (struct attributes){ value->members, value->length });
		break;
	}
}

/* Returns the lane of its value. */
static unsigned int put_key(struct encoder *encoder, const struct attribute *attribute)
{
	uint32_t next = encoder->lane_by_key.count % LANE_COUNT;
	uint32_t lane = map_get_or_add(&encoder->lane_by_key, (uintptr_t)attribute->key, 0, next);
	symbol_put(encoder->structure, &encoder->symbols, attribute->key);
	column_put(encoder->structure, attribute->type * LANE_COUNT + lane);
	return lane;
}

static void put_attributes(struct encoder *encoder, struct attributes attributes)
{
	column_put(encoder->structure, attributes.count);
	for (uint32_t i = 0; i < attributes.count; i++)
		put_value(encoder, put_key(encoder, &attributes.items[i]), &attributes.items[i]);
}

static void put_resource(struct encoder *encoder, const struct resource *resource)
{
	uint32_t fresh = encoder->resources.count;
	uint32_t number = map_get_or_add(&encoder->resources, (uintptr_t)resource, 0, fresh);
	column_put(encoder->structure, number);
	if (number != fresh)
		return;
	symbol_put(encoder->structure, &encoder->symbols, resource->service);
	put_attributes(encoder, resource->attributes);
}

static unsigned int parts_of(const struct span *span)
{
	const struct span_extras *extras = span->extras;
	bool has_details = extras && (extras->trace_state || extras->status_message ||
	                              extras->event_count || extras->link_count);
	return (span->thread ? PART_THREAD : 0) | (span->probe_cost_ns ? PART_PROBE_COST : 0) |
	       (span->shift_ns ? PART_SHIFT : 0) | (extras ? PART_EXTRAS : 0) |
	       (has_details ? PART_DETAILS : 0);
}

static uint64_t hash_shape(const struct span *span, unsigned int parts)
{
	uint64_t hash = (uint64_t)parts << 32 | (uint64_t)span->flags << 16 | span->kind << 8;
	hash = hash_pair(hash | span->status, (uintptr_t)span->resource);
	if (span->extras)
		hash = hash_pair(hash, (uintptr_t)span->extras->scope_name);
	if (span->extras)
		hash += (uintptr_t)span->extras->scope_version;
	for (uint32_t i = 0; i < span->attributes.count; i++) {
		const struct attribute *attribute = &span->attributes.items[i];
		hash = hash * 1000003 + (uintptr_t)attribute->key + attribute->type;
	}
	return hash;
}

static bool same_shape(const struct span *a, const struct span *b)
{
	if (a->name != b->name || a->resource != b->resource || a->flags != b->flags ||
	    a->kind != b->kind || a->status != b->status || parts_of(a) != parts_of(b) ||
	    a->attributes.count != b->attributes.count)
		return false;
	if (a->extras && b->extras &&
	    (a->extras->scope_name != b->extras->scope_name ||
	     a->extras->scope_version != b->extras->scope_version))
		return false;
	for (uint32_t i = 0; i < a->attributes.count; i++) {
		const struct attribute *left = &a->attributes.items[i];
		const struct attribute *right = &b->attributes.items[i];
		if (left->key != right->key || left->type != right->type)
			return false;
	}
	return true;
}

static void define_shape(struct encoder *encoder, const struct span *span, unsigned int parts)
{
	struct buffer *structure = encoder->structure;
	vec_push(&encoder->shapes, (struct shape){ span, encoder->lanes.count });
	symbol_put(structure, &encoder->symbols, span->name);
	put_resource(encoder, span->resource);
	column_put(structure, span->flags);
	column_put(structure, span->kind);
	column_put(structure, span->status);
	column_put(structure, parts);
	if (span->extras) {
		symbol_put(structure, &encoder->symbols, span->extras->scope_name);
		symbol_put(structure, &encoder->symbols, span->extras->scope_version);
	}
	column_put(structure, span->attributes.count);
	for (uint32_t i = 0; i < span->attributes.count; i++)
		vec_push(&encoder->lanes, put_key(encoder, &span->attributes.items[i]));
}

static void put_shape_and_values(struct encoder *encoder, const struct span *span,
                                 unsigned int parts)
{
	uint32_t fresh = encoder->shapes.count;
	uint32_t number = map_get_or_add(&encoder->shape_by_hash, hash_shape(span, parts),
	                                 (uintptr_t)span->name, fresh);
	if (number >= fresh || !same_shape(encoder->shapes.items[number].example, span)) {
		number = fresh;
		define_shape(encoder, span, parts);
	}
	column_put(&encoder->columns[COLUMN_SHAPES], number);

	size_t first_lane = encoder->shapes.items[number].first_lane;
	for (uint32_t i = 0; i < span->attributes.count; i++)
		put_value(encoder, encoder->lanes.items[first_lane + i],
		          &span->attributes.items[i]);
}

static void put_optional_text(struct encoder *encoder, const char *text)
{
	column_put(encoder->structure, text != NULL);
	if (text)
		put_text(encoder, LANE_COUNT - 1, slice_of(text));
}

static void put_details(struct encoder *encoder, const struct span *span)
{
	const struct span_extras *extras = span->extras;
	put_optional_text(encoder, extras->trace_state);
	put_optional_text(encoder, extras->status_message);
	column_put(encoder->structure, extras->event_count);
	for (uint32_t i = 0; i < extras->event_count; i++) {
		const struct span_event *event = &extras->events[i];
		column_put(&encoder->columns[COLUMN_EVENT_TIMES],
		           zigzag((uint64_t)event->time_ns - (uint64_t)span->start_ns));
		put_optional_text(encoder, event->name);
		put_attributes(encoder, event->attributes);
	}
	column_put(encoder->structure, extras->link_count);
	for (uint32_t i = 0; i < extras->link_count; i++) {
		const struct span_link *link = &extras->links[i];
		column_put_word(encoder->structure, link->trace.high);
		column_put_word(encoder->structure, link->trace.low);
		column_put_word(encoder->structure, link->span);
		put_attributes(encoder, link->attributes);
	}
}

static int64_t in_units(const struct encoder *encoder, int64_t ns)
{
	return encoder->unit_ns == 1 ? ns : ns / NS_PER_US;
}

static void put_trace_and_times(struct encoder *encoder, const struct span *span)
{
	struct buffer *columns = encoder->columns;
	uint32_t fresh = encoder->trace_starts.count;
	uint32_t number =
		map_get_or_add(&encoder->trace_by_id, span->trace.high, span->trace.low, fresh);
	column_put(&columns[COLUMN_TRACES], fresh - number);
	if (number >= fresh) {
		column_put_word(&columns[COLUMN_TRACE_IDS], span->trace.high);
		column_put_word(&columns[COLUMN_TRACE_IDS], span->trace.low);
		vec_push(&encoder->trace_starts, encoder->last_start);
	}

	uint64_t start = in_units(encoder, span->start_ns);
	column_put(&columns[COLUMN_STARTS], zigzag(start - encoder->trace_starts.items[number]));
	column_put(&columns[COLUMN_DURATIONS], in_units(encoder, span->end_ns) - start);
	encoder->trace_starts.items[number] = (int64_t)start;
	encoder->last_start = (int64_t)start;
}

static void put_parent(struct encoder *encoder, const struct span *span, size_t index)
{
	struct buffer *parents = &encoder->columns[COLUMN_PARENTS];
	if (!span->parent_id) {
		column_put(parents, PARENT_NONE);
		return;
	}
	uint32_t parent = map_get(&encoder->span_by_id, span->parent_id, span->trace.low);
	if (parent != MAP_MISSING) {
		column_put(parents, PARENT_NEARBY + zigzag((uint64_t)parent - index));
		return;
	}
	column_put(parents, PARENT_ELSEWHERE);
	column_put_word(&encoder->columns[COLUMN_PARENT_IDS], span->parent_id);
}

static void put_span(struct encoder *encoder, const struct span *span, size_t index)
{
	unsigned int parts = parts_of(span);
	put_shape_and_values(encoder, span, parts);
	put_trace_and_times(encoder, span);
	put_parent(encoder, span, index);
	if (parts & PART_THREAD)
		column_put(&encoder->columns[COLUMN_THREADS], span->thread);
	if (parts & PART_PROBE_COST)
		column_put(&encoder->columns[COLUMN_PROBE_COSTS], span->probe_cost_ns);
	if (parts & PART_SHIFT)
		column_put(encoder->structure, zigzag(span->shift_ns));
	if (parts & PART_DETAILS)
		put_details(encoder, span);
}

static void encoder_free(struct encoder *encoder)
{
	map_free(&encoder->symbols);
	map_free(&encoder->resources);
	map_free(&encoder->lane_by_key);
	map_free(&encoder->shape_by_hash);
	map_free(&encoder->trace_by_id);
	map_free(&encoder->span_by_id);
	map_free(&encoder->text_by_hash);
	vec_free(&encoder->shapes);
	vec_free(&encoder->lanes);
	vec_free(&encoder->trace_starts);
	for (size_t lane = 0; lane < LANE_COUNT; lane++)
		vec_free(&encoder->texts[lane]);
}

void span_block_encode(const struct span *spans, size_t count, struct buffer *out)
{
	struct encoder encoder = { .unit_ns = NS_PER_US };
	encoder.structure = &encoder.columns[COLUMN_STRUCTURE];
	map_reserve(&encoder.span_by_id, count);
	map_reserve(&encoder.text_by_hash, count);
	for (size_t i = 0; i < count; i++) {
		const struct span *span = &spans[i];
		column_put_word(&encoder.columns[COLUMN_IDS], span->id);
		map_set(&encoder.span_by_id, span->id, span->trace.low, i);
		if (span->start_ns % NS_PER_US || span->end_ns % NS_PER_US)
			encoder.unit_ns = 1;
	}
	column_put(encoder.structure, encoder.unit_ns);
	for (size_t i = 0; i < count; i++)
		put_span(&encoder, &spans[i], i);
	columns_pack(encoder.columns, SPAN_COLUMN_COUNT, out);
	encoder_free(&encoder);
}
