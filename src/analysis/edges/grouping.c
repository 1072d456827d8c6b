#include "analysis/edges/grouping.h"

#include "base/units.h"

#define SERVICES_NAMED_MAX 4

static struct partition_part *find_part(struct partition *partition, struct map *positions,
                                        uint64_t key)
{
	uint32_t position = map_get_or_add(positions, key, 0, partition->parts.count);
	if (position >= partition->parts.count)
		vec_push(&partition->parts, (struct partition_part){ 0 });
	return &partition->parts.items[position];
}

static int compare_parts(const void *left, const void *right)
{
	const struct partition_part *a = left;
	const struct partition_part *b = right;
	int order = COMPARE(b->members.count, a->members.count);
	return order ? order : strcmp(a->name->text, b->name->text);
}

static bool follows_path(const struct edge_table *table, const struct request *request,
                         const pattern_list *path)
{
	size_t matched = 0;
	request_for_each_critical_piece(piece, request) {
		struct segment segment = piece->segment;
		if (matched == path->count || segment.after != SPAN_NONE)
			continue;
		struct frame entered =
			edge_table_frame(table, request_operation(table, request, segment.span));
		matched += pattern_names_point(path->items[matched], entered.service, entered.name);
	}
	return matched == path->count;
}

static const struct attribute *first_value(const struct trace *trace, const struct symbol *key)
{
	const struct attribute *value = NULL;
	for (uint32_t i = 0; i < trace->span_count && !value; i++) {
		value = attributes_find(trace->spans[i].attributes, key);
		if (!value)
			value = attributes_find(trace->spans[i].resource->attributes, key);
	}
	return value;
}

static void append_expectation(struct buffer *name, const struct edge_table *table,
                               const struct request *request, const struct expectation *expectation)
{
	if (expectation->requests &&
	    !pattern_matches(expectation->requests, symbol_slice(request->type)))
		return;
	if (!follows_path(table, request, &expectation->path))
		return;

	const struct attribute *value =
		expectation->by ? first_value(request->trace, expectation->by) : NULL;
	if (expectation->name && (value || !expectation->by))
		buffer_printf(name, " [%s]", expectation->name->text);
	if (value) {
		buffer_printf(name, " [%s=", expectation->by->text);
		attribute_format(value, name);
		buffer_append_char(name, ']');
	}
}

static void fold_rarest(struct partition *partition)
{
	struct partition_part *overflow = &partition->parts.items[GROUPS_MAX - 1];
	for (struct partition_part *part = overflow + 1; part <= vec_last(&partition->parts);
	     part++) {
		vec_for_each(member, &part->members)
			vec_push(&overflow->members, *member);
		vec_free(&part->members);
	}
	partition->parts.count = GROUPS_MAX;
	overflow->name = SYMBOL(OVERFLOW_GROUP_NAME);
	overflow->is_overflow = true;
}

const struct symbol *group_name_of_type(const struct symbol *type, bool has_failed)
{
	if (!has_failed)
		return type;
	struct buffer text = { 0 };
	buffer_append(&text, symbol_slice(type));
	buffer_append(&text, slice_of(FAILED_GROUP_SUFFIX));
	const struct symbol *name = symbol_intern(buffer_slice(&text));
	buffer_free(&text);
	return name;
}

static const struct symbol *refined_type(const struct edge_table *table,
                                         const struct request *request)
{
	if (!table->config->expectations.count)
		return request->type;
	struct buffer text = { 0 };
	buffer_append(&text, symbol_slice(request->type));
	vec_for_each(expectation, &table->config->expectations)
		append_expectation(&text, table, request, expectation);
	const struct symbol *name = symbol_intern(buffer_slice(&text));
	buffer_free(&text);
	return name;
}

const struct symbol *group_name_of(const struct edge_table *table, const struct request *request)
{
	return group_name_of_type(refined_type(table, request), request_has_failed(request));
}

struct partition group_by_type(const struct edge_table *table)
{
	struct partition partition = { 0 };
	struct map positions = { 0 };
	vec_for_each(request, &table->requests) {
		if (request->bystander)
			continue;
		const struct symbol *name = group_name_of(table, request);
		struct partition_part *part = find_part(&partition, &positions, name->hash);
		part->name = name;
		part->succeeded = request_has_failed(request) ? refined_type(table, request) : NULL;
		vec_push(&part->members, request);
	}
	map_free(&positions);

	vec_sort(&partition.parts, compare_parts);
	if (partition.parts.count > GROUPS_MAX)
		fold_rarest(&partition);
	return partition;
}

/* The distinct services on one request's critical path, in order. */
struct services {
	VEC(const struct symbol *) names;
	struct map seen;
};

static void list_services(struct services *services, const struct request *request)
{
	services->names.count = 0;
	map_clear(&services->seen);
	for (uint32_t i = 0; i < request->critical_count; i++) {
		const struct span *span = &request->trace->spans[request->pieces[i].segment.span];
		const struct symbol *service = span->resource->service;
		if (map_get_or_add(&services->seen, service->hash, 0, i) == i)
			vec_push(&services->names, service);
	}
}

static const struct symbol *name_by_services(const struct services *services,
                                             const struct map *passes, size_t request_count)
{
	struct buffer text = { 0 };
	size_t named = 0;
	vec_for_each(service, &services->names) {
		if (map_get(passes, (*service)->hash, 0) == request_count)
			continue;
		if (named++ < SERVICES_NAMED_MAX)
			buffer_printf(&text, "%s%s", text.length ? ", " : "through ",
			              (*service)->text);
	}
	if (named > SERVICES_NAMED_MAX)
		buffer_printf(&text, " and %zu more", named - SERVICES_NAMED_MAX);
	const struct symbol *name = named ? symbol_intern(buffer_slice(&text))
	                                  : SYMBOL("through the common services only");
	buffer_free(&text);
	return name;
}

struct partition group_by_services(const struct cohort *cohort)
{
	struct partition partition = { 0 };
	struct services services = { 0 };
	struct map positions = { 0 };
	struct map passes = { 0 }; /* per service, the requests that pass it */
	for (size_t i = 0; i < cohort->count; i++) {
		list_services(&services, cohort->members[i]);
		uint64_t key = 0;
		vec_for_each(service, &services.names) {
			uint64_t hash = (*service)->hash;
			key += hash;
			map_set(&passes, hash, 0, map_get_or_add(&passes, hash, 0, 0) + 1);
		}
		struct partition_part *part = find_part(&partition, &positions, key);
		vec_push(&part->members, cohort->members[i]);
	}
	vec_for_each(part, &partition.parts) {
		list_services(&services, part->members.items[0]);
		part->name = name_by_services(&services, &passes, cohort->count);
	}
	vec_sort(&partition.parts, compare_parts);

	vec_free(&services.names);
	map_free(&services.seen);
	map_free(&positions);
	map_free(&passes);
	return partition;
}

const struct partition_part *partition_find(const struct partition *partition, const char *name)
{
	vec_for_each(part, &partition->parts) {
		if (strcmp(part->name->text, name) == 0)
			return part;
	}
	return NULL;
}

void partition_warn_of_overflow(const struct partition *partition, const char *treated,
                                struct warnings *warnings)
{
	if (!partition->parts.count || !vec_last(&partition->parts)->is_overflow)
		return;
	warnings_add(warnings,
	             "more than %d groups: the %s requests of the rarest are counted as %s, and "
	             "not %s; choose some with --operation",
	             GROUPS_MAX, count_text(vec_last(&partition->parts)->members.count).text,
	             OVERFLOW_GROUP_NAME, treated);
}

void warn_of_small_groups(struct warnings *warnings, const char *treated, size_t needed,
                          size_t in_small, size_t in_all)
{
	if (in_small == in_all)
		warnings_add(warnings,
		             "too few requests: a group needs %zu to be %s, and none has so many",
		             needed, treated);
	else
		warnings_add(warnings,
		             "too few requests: a group needs %zu to be %s, and %s of %s are in "
		             "smaller ones",
		             needed, treated, count_text(in_small).text, count_text(in_all).text);
}

void partition_free(struct partition *partition)
{
	vec_for_each(part, &partition->parts)
		vec_free(&part->members);
	vec_free(&partition->parts);
}
