#include "server/analyst/worker/rows.h"

#include "server/analyst/bounds.h"

#define TYPES_MAX 10000
#define TYPES_ASSURED 20 /* to each service, whatever the others have taken */
#define TYPE_MAX_BYTES 1024

static bool admit(struct row_maker *maker, const struct symbol *service)
{
	uint32_t count = map_get_or_add(&maker->count_by_service, service->hash, 0, 0);
	bool has_room = count < TYPES_ASSURED ||
	                (count < TYPES_PER_SERVICE_MAX && maker->groups.count < TYPES_MAX);
	if (!has_room || maker->name.length > TYPE_MAX_BYTES)
		return false;
	map_set(&maker->count_by_service, service->hash, 0, count + 1);
	return true;
}

static const struct symbol *group_of(struct row_maker *maker, const struct trace *trace,
                                     bool has_failed)
{
	buffer_clear(&maker->name);
	naming_write_request_type(&maker->naming, trace, &maker->name);
	buffer_append(&maker->name, slice_of(has_failed ? FAILED_GROUP_SUFFIX : ""));
	uint64_t hash = slice_hash(buffer_slice(&maker->name));
	uint32_t index = map_get(&maker->group_by_hash, hash, maker->name.length);
	if (index != MAP_MISSING)
		return maker->groups.items[index];

	const struct symbol *service = trace->spans[0].resource->service;
	if (admit(maker, service)) {
		map_set(&maker->group_by_hash, hash, maker->name.length, maker->groups.count);
		vec_push(&maker->groups, symbol_intern(buffer_slice(&maker->name)));
		return *vec_last(&maker->groups);
	}
	maker->overflow_count++;
	buffer_clear(&maker->name);
	buffer_printf(&maker->name, "%s" OVERFLOW_TYPE_SUFFIX, service->text);
	return symbol_intern(buffer_slice(&maker->name));
}

struct request_row row_make(struct row_maker *maker, const struct trace *trace)
{
	const struct span *root = trace->spans;
	bool has_failed = root->status == SPAN_STATUS_ERROR;
	uint32_t span_count = trace->span_count - !!(root->flags & SPAN_SYNTHETIC);
	return (struct request_row){
		.trace = root->trace,
		.group = group_of(maker, trace, has_failed),
		.service = root->resource->service,
		.operation = naming_operation(&maker->naming, root),
		.start_ns = root->start_ns,
		.duration_ns = span_duration_ns(root),
		.weight = trace->weight,
		.span_count = MIN(span_count, TRACE_MAX_SPANS),
		.has_failed = has_failed,
	};
}

void row_maker_free(struct row_maker *maker)
{
	naming_free(&maker->naming);
	buffer_free(&maker->name);
	vec_free(&maker->groups);
	map_free(&maker->group_by_hash);
	map_free(&maker->count_by_service);
}
