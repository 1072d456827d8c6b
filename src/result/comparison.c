#include "result/comparison.h"

const char *division_name(enum division division)
{
	static const char *const names[] = {
		[DIVISION_INPUTS] = "inputs",       [DIVISION_TIME] = "time",
		[DIVISION_ATTRIBUTE] = "attribute", [DIVISION_CONDITION] = "condition",
		[DIVISION_CLUSTERS] = "clusters",
	};
	return names[division];
}

void side_summary_name(struct side_summary *side, const char *name, const char *description, ...)
{
	struct buffer text = { 0 };
	va_list arguments;
	va_start(arguments, description);
	buffer_vprintf(&text, description, arguments);
	va_end(arguments);
	side->name = symbol_of(name);
	side->description = symbol_intern(buffer_slice(&text));
	buffer_free(&text);
}

struct comparison *comparison_new(enum division division, struct min_change min_change)
{
	struct comparison *comparison = NEW(struct comparison, 1);
	*comparison = (struct comparison){
		.division = division,
		.min_change = min_change,
		.before.name = SYMBOL("before"),
		.after.name = SYMBOL("after"),
		.failures_p_value = 1,
	};
	return comparison;
}

void comparison_free(struct comparison *comparison)
{
	if (!comparison)
		return;
	vec_free(&comparison->groups);
	vec_free(&comparison->callers);
	vec_free(&comparison->differences);
	vec_free(&comparison->structure);
	vec_free(&comparison->call_tree);
	vec_free(&comparison->improvements);
	vec_free(&comparison->off_path);
	mined_patterns_free(&comparison->patterns);
	request_clusters_free(&comparison->clusters);
	free(comparison);
}
