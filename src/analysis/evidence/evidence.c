#include "analysis/evidence/evidence.h"

#include "analysis/evidence/parts.h"
#include "analysis/variance/outliers.h"

void evidence_source_init(struct evidence_source *source, const struct selection *selection,
                          const struct config *config)
{
	*source = (struct evidence_source){ .table.config = config };
	source->table.oracle = sibling_order_learn(&source->order, selection->requests.items,
	                                           selection->requests.count);
	vec_for_each(trace, &selection->requests)
		edge_table_add(&source->table, trace, NULL);
	source->groups = group_by_type(&source->table);
}

void evidence_source_free(struct evidence_source *source)
{
	partition_free(&source->groups);
	edge_table_free(&source->table);
	sibling_order_free(&source->order);
}

const request_list *evidence_source_group(const struct evidence_source *source, const char *name)
{
	const struct partition_part *group = partition_find(&source->groups, name);
	return group ? &group->members : NULL;
}

/* The diagnosis of variance sets lone outliers aside. */
static struct cohort as_diagnosed(const struct cohort *examined, struct focus focus)
{
	request_list members = { .items = examined->members, .count = examined->count };
	if (!focus.is_finding || focus.kind != FINDING_VARIANCE)
		return cohort_make(examined->table, &members);
	members = outliers_set_aside(examined, NULL, NULL);
	struct cohort cohort = cohort_make(examined->table, &members);
	vec_free(&members);
	return cohort;
}

static void examine(struct evidence *evidence, const struct cohort *examined,
                    struct evidence_options options)
{
	struct focus focus = focus_find(examined, options.finding_id);
	struct cohort diagnosed = as_diagnosed(examined, focus);
	evidence->outlier_count = examined->count - diagnosed.count;
	evidence->examined_mean_ns = diagnosed.moments.mean;
	evidence->examined_cov = moments_cov(diagnosed.moments);

	struct map sampled = { 0 };
	evidence_add_sample(evidence, examined, options.sample_size, &sampled);
	evidence_add_steps(evidence, &diagnosed, examined, focus);
	evidence_add_variables(evidence, &diagnosed, focus, &sampled);
	map_free(&sampled);
	cohort_free(&diagnosed);
}

struct evidence evidence_gather(const struct evidence_source *source, const request_list *members,
                                struct evidence_options options)
{
	struct evidence evidence = { 0 };
	if (!members || !members->count)
		return evidence;
	const struct request *first = members->items[0];
	evidence.type = group_name_of_type(first->type, request_has_failed(first));
	struct cohort whole = cohort_make(&source->table, members);
	evidence_add_distribution(&evidence, &whole);

	if (cohort_has_switched_points(&whole)) {
		struct common_view view;
		common_view_init(&view, &whole, focus_find(&whole, options.finding_id));
		evidence.unrecorded_count = whole.count - view.cohort.count;
		evidence.is_folded = view.is_folded;
		examine(&evidence, &view.cohort, options);
		common_view_free(&view);
	} else {
		examine(&evidence, &whole, options);
	}
	cohort_free(&whole);
	return evidence;
}
