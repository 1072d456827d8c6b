#include "analysis/evidence/parts.h"

#define NEARLY_ALL 0.95
#define ABSORBED_PART_MIN 0.1 /* of the focus's time, that callers must have in its stead */

/* Only Pythia switches points. */
bool cohort_has_switched_points(const struct cohort *cohort)
{
	const struct resource *previous = NULL;
	for (size_t member = 0; member < cohort->count; member++) {
		const struct trace *trace = cohort->members[member]->trace;
		for (uint32_t i = 0; i < trace->span_count; i++) {
			const struct resource *resource = trace->spans[i].resource;
			if (resource != previous && resource_is_traced_by_pythia(resource))
				return true;
			previous = resource;
		}
	}
	return false;
}

/* Also marks the operations that lead to it. */
static bool calls(const struct edge_table *table, const struct request *request, uint32_t operation,
                  bool *is_caller)
{
	const struct span *spans = request->trace->spans;
	for (uint32_t i = 0; i <= spans[0].descendants; i++) {
		if (request_operation(table, request, i) != operation)
			continue;
		for (uint32_t up = i; up; up = spans[up].parent)
			is_caller[request_operation(table, request, spans[up].parent)] = true;
		return true;
	}
	return false;
}

static double mean_time_in(const struct edge_table *table, const request_list *members,
                           const bool *is_counted)
{
	struct cohort cohort = cohort_make(table, members);
	contribution_list sites = cohort_sites(&cohort);
	double mean_ns = 0;
	vec_for_each(site, &sites)
		mean_ns +=
			is_counted[table->sites.items[site->index].operation] ? site->mean_ns : 0;
	vec_free(&sites);
	cohort_free(&cohort);
	return mean_ns;
}

/* A request may also lack an operation because it had no need of it. Then its callers take no
 * longer by themselves than elsewhere, and it belongs in the picture. */
static request_list members_that_record(const struct cohort *whole, uint32_t operation)
{
	const struct edge_table *table = whole->table;
	bool *is_caller = NEW(bool, table->operations.count);
	bool *is_focus = NEW(bool, table->operations.count);
	is_focus[operation] = true;
	request_list having = { 0 };
	request_list lacking = { 0 };
	for (size_t i = 0; i < whole->count; i++) {
		request_list *list =
			calls(table, whole->members[i], operation, is_caller) ? &having : &lacking;
		vec_push(list, whole->members[i]);
	}
	is_caller[operation] = false;

	bool was_off = having.count && lacking.count &&
	               mean_time_in(table, &lacking, is_caller) -
	                               mean_time_in(table, &having, is_caller) >=
	                       ABSORBED_PART_MIN * mean_time_in(table, &having, is_focus);
	if (!was_off)
		vec_free(&having);
	vec_free(&lacking);
	free(is_focus);
	free(is_caller);
	return having;
}

/* For each operation, whether nearly all of the members have it. The caller frees them. */
static bool *find_common(const struct edge_table *table, const request_list *members)
{
	size_t *counts = NEW(size_t, table->operations.count);
	const struct request **last = NEW(const struct request *, table->operations.count);
	vec_for_each(member, members) {
		for (uint32_t i = 0; i <= (*member)->trace->spans[0].descendants; i++) {
			uint32_t operation = request_operation(table, *member, i);
			counts[operation] += last[operation] != *member;
			last[operation] = *member;
		}
	}
	bool *is_common = NEW(bool, table->operations.count);
	for (size_t i = 0; i < table->operations.count; i++)
		is_common[i] = (double)counts[i] >= NEARLY_ALL * (double)members->count;
	free(last);
	free(counts);
	return is_common;
}

struct sieve {
	const struct edge_table *table;
	const struct request *request;
	bool *is_kept; /* for each operation */
	bool has_hidden;
};

static bool passes(void *context, const struct span *span, const struct attribute *attribute)
{
	struct sieve *sieve = context;
	uint32_t index = span - sieve->request->trace->spans;
	if (attribute || sieve->is_kept[request_operation(sieve->table, sieve->request, index)])
		return true;
	sieve->has_hidden |= !(span->flags & SPAN_KERNEL);
	return false;
}

void common_view_init(struct common_view *view, const struct cohort *whole, struct focus focus)
{
	const struct edge_table *table = whole->table;
	struct site site = focus.is_finding ? table->sites.items[focus.site] : (struct site){ 0 };
	request_list recorded = { 0 };
	if (focus.is_finding)
		recorded = members_that_record(whole, site.operation);
	request_list all = { .items = whole->members, .count = whole->count };
	const request_list *members = recorded.count ? &recorded : &all;

	struct sieve sieve = { .table = table, .is_kept = find_common(table, members) };
	if (focus.is_finding)
		sieve.is_kept[site.operation] = true;
	if (focus.is_finding && site.callee != INDEX_NONE)
		sieve.is_kept[site.callee] = true;

	*view = (struct common_view){ .table.config = table->config };
	struct trace *traces = ARENA_NEW(&view->arena, struct trace, members->count);
	for (size_t i = 0; i < members->count; i++) {
		sieve.request = members->items[i];
		traces[i] = trace_view(sieve.request->trace, passes, &sieve, &view->arena);
		edge_table_add(&view->table, &traces[i], sieve.request->type);
	}
	view->cohort = cohort_of_all(&view->table);
	view->is_folded = sieve.has_hidden;
	vec_free(&recorded);
	free(sieve.is_kept);
}

void common_view_free(struct common_view *view)
{
	cohort_free(&view->cohort);
	edge_table_free(&view->table);
	arena_free(&view->arena);
}
