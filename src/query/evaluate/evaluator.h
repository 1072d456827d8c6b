/* What the parts of the evaluator share. */
#pragma once

#include "query/evaluate/bag.h"
#include "query/evaluate/causality.h"
#include "query/evaluate/evaluate.h"
#include "query/evaluate/pushdown.h"

/* What a stage hands on. It stands for `count` tuples that later stages cannot tell apart. */
struct tuple {
	uint64_t count;
	uint64_t hash; /* of the fields */
	struct datum *fields;
	struct partial *partials;
};

/* Where a stage chooses among its occurrences, its bags hold these in place of tuples. */
struct occurrence {
	int64_t time_ns;
	uint32_t node;
	const struct bag *tuples;
};

struct evaluator {
	const struct plan *plan;
	struct table *table;
	struct pushdown pushdown;

	/* Of the request in hand. */
	struct causality causality;
	const struct bag **seen[PLAN_STAGES_MAX]; /* by each node, of the stage's occurrences */
	struct arena arena;
	uint64_t tuples_seen, bytes_held;
	bool has_exploded;

	/* Of the occurrence in hand. */
	uint32_t stage;
	item_list offered[PLAN_STAGES_MAX];          /* the tuples of each input */
	const struct tuple *chosen[PLAN_STAGES_MAX]; /* one of those */
	struct datum values[PLAN_STAGES_MAX][PLAN_FIELDS_MAX];
	item_list made; /* its tuples, unless it is the sink's */
};

/* join.c: makes the tuples of an occurrence of the stage in hand, whose inputs have been evaluated.
 * Those of the sink go into the table. */
void evaluator_join(struct evaluator *evaluator, const struct span *span, uint32_t node);

/* tuples.c: these are of the stage in hand. */
struct tuple *tuple_new(struct evaluator *evaluator);
void tuples_fold(struct evaluator *evaluator, item_list *tuples);

void occurrences_choose(const struct plan_stage *stage, item_list *occurrences);
