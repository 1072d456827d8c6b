/* A candidate's values, coded for regression. */
#pragma once

#include "analysis/variables/candidates.h"
#include "stats/cca.h"

/* One row per member that has a usable value. */
struct coding {
	size_t count;
	uint32_t *members;
	double *numbers;      /* for a quantity; else NULL */
	uint32_t *categories; /* for categories; else NULL */
	VEC(struct category) levels;
};

struct category {
	const struct attribute *value; /* NULL for "absent" */
	size_t count;
	bool is_pool; /* stands for all the rare values */
};

/* Leaves out the members that have no value. */
struct coding coding_as_numbers(const struct candidate *candidate);
/* The most frequent values get a category each and the rest share one, so that an id explains
 * nothing, while one hot key among many ids still shows. */
struct coding coding_as_categories(const struct candidate *candidate);
void coding_free(struct coding *coding);

struct predictor coding_predictor(const struct coding *coding);
/* The rows' part of a sample of all members. The caller frees it. */
struct sample_list coding_pick(const struct coding *coding, struct sample members);
