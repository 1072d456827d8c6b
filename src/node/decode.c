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

static enum span_kind kind_of(uint8_t flags)
{
	if (flags & WIRE_CLIENT)
		return SPAN_KIND_CLIENT;
	if (flags & WIRE_SERVER)
		return SPAN_KIND_SERVER;
	return flags & WIRE_CONSUMER ? SPAN_KIND_CONSUMER : SPAN_KIND_INTERNAL;
}

static bool decode_begin(const struct decoder *decoder, const struct wire_record *record,
                         struct event *event)
{
	struct wire_header header = record->header;
	struct catalog *catalog = decoder->roster->catalog;
	const struct symbol *service = catalog_service(catalog, header.service);
	if (!service || !record->span || header.words * sizeof(uint64_t) != sizeof(*record))
		return false;

	const struct point *point = catalog_find(catalog, header.service, header.point);
	if (point && point->kind == POINT_SPAN)
		event->name = point->name;
	else if (header.point == WIRE_POINT_REFUSED)
		event->name = SYMBOL("(unlisted)");
	event->resource =
		roster_resource(decoder->roster, header.process, service, decoder->now_ns);
	event->parent = record->parent;
	event->kind = kind_of(header.flags);
	event->flags = (header.flags & WIRE_ASYNC ? SPAN_ASYNC : 0) |
	               (header.type == WIRE_INSTANT ? SPAN_INSTANT : 0);

	bool has_caller = header.flags & (WIRE_SERVER | WIRE_CONSUMER);
	event->is_entry =
		!record->parent || (has_caller && !region_made_id(catalog->region, record->parent));
	return event->name && event->resource;
}

static bool decode_value(struct catalog *catalog, const union record_copy *copy,
                         struct attribute *value)
{
	const struct wire_record *record = &copy->record;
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

static enum event_type type_of(uint8_t wire_type)
{
	switch (wire_type) {
	case WIRE_BEGIN:
	case WIRE_INSTANT:
		return EVENT_BEGIN;
	case WIRE_END:
		return EVENT_END;
	case WIRE_DETACH:
		return EVENT_DETACH;
	case WIRE_RESUME:
		return EVENT_RESUME;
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
	return out->type != EVENT_BEGIN || decode_begin(decoder, record, out);
}
