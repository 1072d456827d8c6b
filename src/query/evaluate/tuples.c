/* Keeps what a stage hands on small: by folding its tuples, or choosing among its occurrences. */
#include "query/evaluate/evaluator.h"

struct tuple *tuple_new(struct evaluator *evaluator)
{
	const struct stage_work *work = &evaluator->pushdown.stages[evaluator->stage];
	struct tuple *tuple = ARENA_NEW(&evaluator->arena, struct tuple, 1);
	tuple->fields = ARENA_NEW(&evaluator->arena, struct datum, work->fields.count);
	tuple->partials = ARENA_NEW(&evaluator->arena, struct partial, work->aggregates.count);
	evaluator->bytes_held += sizeof(*tuple) + work->fields.count * sizeof(struct datum) +
	                         work->aggregates.count * sizeof(struct partial);
	return tuple;
}

static int compare_hashes(const void *left, const void *right)
{
	const struct tuple *a = *(const void *const *)left;
	const struct tuple *b = *(const void *const *)right;
	return COMPARE(a->hash, b->hash);
}

static bool is_alike(const struct stage_work *work, const struct tuple *a, const struct tuple *b)
{
	for (size_t i = 0; a->hash == b->hash && i < work->fields.count; i++) {
		if (datum_order(a->fields[i], b->fields[i]) != 0)
			return false;
	}
	return a->hash == b->hash;
}

/* Into a new one, since other bags share them. */
static const struct tuple *fold_alike(struct evaluator *evaluator, const void *const *tuples,
                                      size_t count)
{
	const struct stage_work *work = &evaluator->pushdown.stages[evaluator->stage];
	struct tuple *folded = tuple_new(evaluator);
	for (size_t i = 0; i < count; i++) {
		const struct tuple *tuple = tuples[i];
		folded->hash = tuple->hash;
		folded->fields = tuple->fields;
		folded->count = count_add(folded->count, tuple->count);
		for (size_t j = 0; j < work->aggregates.count; j++)
			partial_merge(&folded->partials[j],
			              evaluator->plan->aggregates[work->aggregates.items[j]].kind,
			              &tuple->partials[j]);
	}
	return folded;
}

void tuples_fold(struct evaluator *evaluator, item_list *tuples)
{
	const struct stage_work *work = &evaluator->pushdown.stages[evaluator->stage];
	const void **items = tuples->items;
	vec_sort(tuples, compare_hashes);
	size_t kept = 0;
	for (size_t start = 0, end = 1; start < tuples->count; start = end++) {
		while (end < tuples->count && is_alike(work, items[start], items[end]))
			end++;
		items[kept++] = end - start == 1
		                        ? items[start]
		                        : fold_alike(evaluator, items + start, end - start);
	}
	tuples->count = kept;
}

static int compare_times(const void *left, const void *right)
{
	const struct occurrence *a = *(const void *const *)left;
	const struct occurrence *b = *(const void *const *)right;
	return a->time_ns != b->time_ns ? COMPARE(a->time_ns, b->time_ns)
	                                : COMPARE(a->node, b->node);
}

void occurrences_choose(const struct plan_stage *stage, item_list *occurrences)
{
	if (occurrences->count <= stage->choice_count)
		return;
	vec_sort(occurrences, compare_times);
	if (stage->choice == CHOICE_MOST_RECENT)
		vec_remove_first(occurrences, occurrences->count - stage->choice_count);
	occurrences->count = stage->choice_count;
}
