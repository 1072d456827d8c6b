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

void comparison_free(struct comparison *comparison)
{
	vec_free(&comparison->groups);
	vec_free(&comparison->callers);
	vec_free(&comparison->differences);
	vec_free(&comparison->structure);
	vec_free(&comparison->improvements);
	vec_free(&comparison->off_path);
	mined_patterns_free(&comparison->patterns);
	request_clusters_free(&comparison->clusters);
}
