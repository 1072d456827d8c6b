#include "query/evaluate/answer.h"

#include "query/evaluate/evaluate.h"

static void warn_of_sampling(const struct selection *selection, struct warnings *warnings)
{
	size_t count = 0;
	vec_for_each(request, &selection->requests)
		count += request->weight > 1;
	if (count)
		warnings_add(warnings,
		             "the traces are a sample; counts and sums are not scaled up");
}

struct query_result query_answer(const struct plan *plan, const struct selection *selection,
                                 uint32_t groups_max)
{
	struct table *table = table_new(plan);
	table_limit_groups(table, groups_max);
	table_keep_quantiles_exact(table);
	query_evaluate(plan, selection->requests.items, selection->requests.count, table);
	struct query_result result = table_result(table);
	table_free(table);

	warn_of_sampling(selection, &result.warnings);
	warnings_add_all(&result.warnings, &plan->warnings);
	return result;
}
