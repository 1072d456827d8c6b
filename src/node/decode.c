#include "node/decode.h"

#include "base/units.h"

#define FUTURE_MAX_NS (60 * NS_PER_S) /* later than the start of the round that reads it */

size_t record_copy(struct wire_ring *ring, uint64_t position, size_t available,
                   union record_copy *copy)
{
	const char *source = wire_ring_at(ring, position);
	memcpy(&copy->record, source, sizeof(copy->record));
	__atomic_signal_fence(__ATOMIC_SEQ_CST); /* the compiler must not read the source again */

	size_t size = copy->record.header.words * sizeof(uint64_t);
	if (size < WIRE_SHORT_RECORD || size > MIN(available, WIRE_RECORD_MAX))
		return 0;
	if (size > sizeof(copy->record))
		memcpy(copy->bytes + sizeof(copy->record), source + sizeof(copy->record),
		       size - sizeof(copy->record));
	return size;
}

const struct symbol *raw_value_key(enum wire_value value)
{
	const struct symbol *const keys[WIRE_VALUE_COUNT] = {
		SYMBOL("pythia.rdi"), SYMBOL("pythia.rsi"),    SYMBOL("pythia.rdx"),
		SYMBOL("pythia.rcx"), SYMBOL("pythia.r8"),     SYMBOL("pythia.r9"),
		SYMBOL("pythia.rax"), SYMBOL("pythia.callee"), SYMBOL("pythia.sample_shift"),
		EXCHANGE_KEY,         REQUEST_BYTES_KEY,
	};
	return keys[value];
}

enum wire_value raw_value_of(const struct symbol *key)
{
	enum wire_value value = 0;
	while (value < WIRE_VALUE_COUNT && raw_value_key(value) != key)
		value++;
	return value;
}

static enum span_kind kind_of(struct wire_header header)
{
	uint8_t flags = header.flags;
	if (flags & WIRE_CLIENT)
		return header.type == WIRE_MESSAGE ? SPAN_KIND_PRODUCER : SPAN_KIND_CLIENT;
	if (flags & WIRE_SERVER)
		return SPAN_KIND_SERVER;
	return flags & WIRE_CONSUMER ? SPAN_KIND_CONSUMER : SPAN_KIND_INTERNAL;
}

static const struct symbol *name_of(struct catalog *catalog, struct wire_header header)
{
	if (header.flags & WIRE_PROBED)
		return catalog_probe_name(catalog, header.point);
	const struct point *point = catalog_find(catalog, header.service, header.point);
	if (point && point->kind == POINT_SPAN)
		return point->name;
	return header.point == WIRE_POINT_REFUSED ? SYMBOL("(unlisted)") : NULL;
}

static bool decode_begin(const struct decoder *decoder, const struct wire_record *record,
                         struct event *event)
{
	struct wire_header header = record->header;
	struct catalog *catalog = decoder->roster->catalog;
	const struct symbol *service = catalog_service(catalog, header.service);
	if (!service || !record->span || header.words * sizeof(uint64_t) != sizeof(*record))
		return false;

	event->name = name_of(catalog, header);
	event->resource =
		roster_resource(decoder->roster, header.process, service, decoder->now_ns);
	event->parent = record->parent;
	event->kind = kind_of(header);
	event->may_be_late = header.flags & WIRE_MAY_BE_LATE;
	event->flags = (header.flags & WIRE_ASYNC ? SPAN_ASYNC : 0) |
	               (header.type == WIRE_INSTANT ? SPAN_INSTANT : 0) |
	               (header.type == WIRE_MESSAGE ? SPAN_INSTANT | SPAN_ASYNC : 0);

	bool has_caller = header.flags & (WIRE_SERVER | WIRE_CONSUMER);
	event->is_entry =
		!record->parent || (has_caller && !region_made_id(catalog->region, record->parent));
	return event->name && event->resource;
}

static bool decode_value(struct catalog *catalog, const union record_copy *copy,
                         struct attribute *value)
{
	const struct wire_record *record = &copy->record;
	if (record->header.flags & WIRE_PROBED) {
		*value = attribute_int(raw_value_key(record->header.point % WIRE_VALUE_COUNT),
		                       record->integer);
		return record->header.type == WIRE_INT && record->header.point < WIRE_VALUE_COUNT;
	}
	const struct point *point =
		catalog_find(catalog, record->header.service, record->header.point);
	if (!point || point->kind != POINT_VARIABLE)
		return false;

	switch (record->header.type) {
	case WIRE_INT:
		*value = attribute_int(point->name, record->integer);
		return true;
	case WIRE_DOUBLE:
		*value = attribute_double(point->name, record->real);
		return true;
	case WIRE_BOOL:
		*value = attribute_bool(point->name, record->integer != 0);
		return true;
	case WIRE_STRING:
		*value = (struct attribute){ .key = point->name,
			                     .type = VALUE_STRING,
			                     .length = record->length,
			                     .text = copy->bytes + WIRE_SHORT_RECORD };
		return record->length <=
		       record->header.words * sizeof(uint64_t) - WIRE_SHORT_RECORD;
	default:
		return false;
	}
}

static bool decode_reading(const struct measuring *measuring, const union record_copy *copy,
                           struct event *event)
{
	struct wire_header header = copy->record.header;
	if (header.words * sizeof(uint64_t) != WIRE_USAGE_RECORD ||
	    header.point > WIRE_READING_MISSED)
		return false;
	struct wire_usage usage;
	memcpy(&usage, copy->bytes + WIRE_SHORT_RECORD, sizeof(usage));
	event->totals = (struct thread_totals){
		.cpu_ns = usage.cpu_ns,
		.page_faults = usage.page_faults,
		.sleeps = usage.sleeps,
		.blocks_read = usage.blocks_read,
		.blocks_written = usage.blocks_written,
	};
	event->flags = (header.point == WIRE_READING_FIRST ? READING_IS_FIRST : 0) |
	               (header.point == WIRE_READING_MISSED ? READING_IS_MISSED : 0) |
	               (measuring->counts_blocks ? READING_HAS_BLOCKS : 0);
	event->cost_ns = header.point == WIRE_READING_MISSED ? 0 : measuring->reading_cost_ns;
	return true;
}

static enum event_type type_of(uint8_t wire_type)
{
	switch (wire_type) {
	case WIRE_BEGIN:
	case WIRE_INSTANT:
	case WIRE_MESSAGE:
		return EVENT_BEGIN;
	case WIRE_REPLY:
		return EVENT_REPLY;
	case WIRE_END:
		return EVENT_END;
	case WIRE_DETACH:
		return EVENT_DETACH;
	case WIRE_RESUME:
		return EVENT_RESUME;
	case WIRE_USAGE:
		return EVENT_READING;
	case WIRE_FORK:
		return EVENT_FORK;
	case WIRE_JOIN:
		return EVENT_JOIN;
	default:
		return EVENT_VALUE;
	}
}

bool record_decode(const struct decoder *decoder, const union record_copy *copy, struct event *out)
{
	const struct wire_record *record = &copy->record;
	if (record->header.process >= WIRE_PROCESSES || !(record->trace.high | record->trace.low))
		return false;

	*out = (struct event){
		.type = type_of(record->header.type),
		.status =
			record->header.flags & WIRE_FAILED ? SPAN_STATUS_ERROR : SPAN_STATUS_UNSET,
		.process = record->header.process,
		.span = record->span,
	};
	if (out->type == EVENT_VALUE)
		return decode_value(decoder->roster->catalog, copy, &out->value);

	out->time_ns = timebase_ns(decoder->timebase, record->ticks);
	if (!out->time_ns || out->time_ns > decoder->now_ns + FUTURE_MAX_NS)
		return false;
	if (out->type == EVENT_READING)
		return decode_reading(decoder->measuring, copy, out);
	if (out->type == EVENT_REPLY || out->type == EVENT_FORK)
		out->parent = record->parent;
	return out->type != EVENT_BEGIN || decode_begin(decoder, record, out);
}

bool record_is_threadless(const struct wire_record *record)
{
	struct wire_header header = record->header;
	return type_of(header.type) == EVENT_BEGIN && (header.flags & WIRE_PROBED) &&
	       (header.point == WIRE_BUILTIN_QUEUE || header.point == WIRE_BUILTIN_OTHER_REQUESTS);
}
