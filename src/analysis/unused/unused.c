#include "analysis/unused/unused.h"

#include <math.h>

#include "analysis/edges/grouping.h"

#define MATTERS_PART 0.02

static void mark_in_cohort(const struct cohort *cohort, bool *matters)
{
	const struct edge_table *table = cohort->table;
	struct contribution *enclosed = cohort_contexts(cohort);
	for (size_t i = 0; i < table->contexts.count; i++) {
		const struct context *context = &table->contexts.items[i];
		double time_part = enclosed[i].mean_ns / fmax(cohort->moments.mean, 1);
		if (context->parent == INDEX_NONE ||
		    fmax(time_part, enclosed[i].variance_share) >= MATTERS_PART)
			matters[context->operation] = true;
	}
	free(enclosed);
}

static void mark_findings(const struct edge_table *table, const struct report *report,
                          bool *matters)
{
	vec_for_each(finding, &report->findings) {
		for (size_t i = 0; i < finding->stack_count; i++) {
			struct frame frame = finding->stack[i];
			uint32_t operation = map_get(&table->operation_index, frame.service->hash,
			                             frame.name->hash);
			if (operation != MAP_MISSING)
				matters[operation] = true;
		}
	}
}

static int compare_unused(const void *left, const void *right)
{
	const struct unused_operation *a = left;
	const struct unused_operation *b = right;
	int order = COMPARE(b->span_count, a->span_count);
	if (!order)
		order = strcmp(a->operation.service->text, b->operation.service->text);
	return order ? order : strcmp(a->operation.name->text, b->operation.name->text);
}

static void list_unused(const struct edge_table *table, const bool *matters,
                        struct instrumentation *out)
{
	uint64_t *counts = NEW(uint64_t, table->operations.count);
	vec_for_each(request, &table->requests) {
		for (uint32_t span = 0; span <= request->trace->spans[0].descendants; span++)
			counts[request_operation(table, request, span)]++;
	}
	for (size_t i = 0; i < table->operations.count; i++) {
		struct unused_operation unused = { table->operations.items[i], counts[i] };
		if (!matters[i])
			vec_push(&out->unused, unused);
	}
	vec_sort(&out->unused, compare_unused);
	free(counts);
}

void unused_operations_find(const struct trace *traces, size_t count, const struct config *config,
                            struct report *report)
{
	/* Accepted variance is still time that its spans account for. */
	struct config nothing_ignored = *config;
	nothing_ignored.ignored = (pattern_list){ 0 };
	struct edge_table table = { .config = &nothing_ignored };
	for (size_t i = 0; i < count; i++)
		edge_table_add(&table, &traces[i], NULL);

	bool *matters = NEW(bool, table.operations.count);
	struct partition types = group_by_type(&table);
	vec_for_each(part, &types.parts) {
		struct cohort cohort = cohort_make(&table, &part->members);
		mark_in_cohort(&cohort, matters);
		cohort_free(&cohort);
	}
	mark_findings(&table, report, matters);
	list_unused(&table, matters, report->instrumentation);

	free(matters);
	partition_free(&types);
	edge_table_free(&table);
}
